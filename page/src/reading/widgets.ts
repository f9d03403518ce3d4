// Controls that a page draws with other elements: code editors, tick boxes, sliders, ratings and slots for a code.

import { hasCue } from "../dom/cues.ts";
import { FIELDS, INTERACTIVE, classOf, lineage } from "../dom/elements.ts";
import { isCodeEditor } from "./editors.ts";
import { pinned } from "../dom/hints.ts";
import { unreadParts } from "../dom/long-lists.ts";
import { markSecret } from "./secrets.ts";
import { isPlaceholder, opensList, textsOn, widgetOf } from "./wrappers.ts";
import { FAINTEST, alphaOf, plainBox } from "../dom/visibility.ts";

const skins = {
  /** From what is seen to the control that it stands for, which may be itself. */
  controls: new Map() as Map<Element, Element>,
  /** The other way. */
  faces: new Map() as Map<Element, Element>,
  /** Parts that only repeat a control, and whether they stay out even when a selector asks for them. */
  echoes: new Map() as Map<Element, boolean>,
};

/** Finds the skins in a document, forgetting the earlier ones, or in one of its shadow roots. */
export function findSkins(root: Document | ShadowRoot) {
  if (root === document) Object.assign(skins, { controls: new Map(), faces: new Map(), echoes: new Map() });
  for (const keys of root.querySelectorAll("textarea,[role=textbox]:not(input,[contenteditable])"))
    noteSkin(editorAround(keys), keys);
  for (const text of root.querySelectorAll("[contenteditable=true][spellcheck=false]")) {
    const beside = [...(text.parentElement?.children ?? [])].filter((part) => part !== text);
    // Line numbers and a drawn caret.
    if (beside.length && beside.every((part) => part.ariaHidden === "true") && isCodeEditor(text))
      noteSkin(text.parentElement, text);
  }
  const isUnread = unreadParts();
  for (const input of root.querySelectorAll("input")) {
    if (isUnread(input)) continue;
    if (input.type === "checkbox" || input.type === "radio") noteTickBox(input);
    else if (input.type !== "hidden" && input.checkVisibility()) noteEchoesOf(input);
  }
  for (const table of root.querySelectorAll("table")) noteCellsUnder(table);
  for (const box of root.querySelectorAll("[class*=slider],[class*=rate],[class*=rating]")) {
    if (
      isDrawnSlider(box) ||
      (starsIn(box).length && !box.matches("[role]") && !box.querySelector("[role=radio],input"))
    )
      noteSkin(box, box);
  }
}

function noteSkin(face: Element | null | undefined, control: Element) {
  if (!face) return;
  skins.controls.set(face, control);
  skins.faces.set(control, face);
}

/** The control to list in place of an element and all that it holds. */
export function controlDrawnBy(element: Element) {
  return skins.controls.get(element);
}

/** The element, or the control of whose skin it is a part. */
export function behindSkin(element: Element) {
  return lineage(element).map(controlDrawnBy).find(Boolean) ?? element;
}

export function skinOf(control: Element) {
  return skins.faces.get(control);
}

/** Whether an element is left out, as it says what its control does. */
export function isEcho(element: Element) {
  return skins.echoes.has(element) && (skins.echoes.get(element) || !pinned.has(element));
}

/** Whether an element is a slot that shows a character of a code. */
export function spellsSecret(element: Element) {
  return skins.echoes.get(element) === true && !skins.faces.has(element);
}

/** A code editor draws its own text, and takes the keys in an element that cannot be seen. */
function editorAround(keys: Element) {
  const takesKeys = keys instanceof HTMLTextAreaElement ? keys.tabIndex >= 0 : !!Reflect.get(keys, "editContext");
  if (!takesKeys || !keys.checkVisibility({ visibilityProperty: true })) return undefined;
  const style = getComputedStyle(keys);
  const own = plainBox(keys);
  const isCutOff =
    !!keys.parentElement &&
    keys.parentElement.offsetHeight < 4 &&
    getComputedStyle(keys.parentElement).overflow !== "visible";
  const isUnseen =
    isCutOff ||
    Number(style.opacity) < FAINTEST ||
    alphaOf(style.color) < FAINTEST ||
    Math.min(own.width, own.height) < 4;
  if (keys instanceof HTMLTextAreaElement && !isUnseen) return undefined;
  const root = lineage(keys)
    .slice(1, 4)
    .find((box) => box.clientWidth > 40 && box.clientHeight > 12);
  // A see-through textarea over the whole of a coloured copy holds the real text.
  if (
    !root ||
    root === document.body ||
    (!isCutOff &&
      keys instanceof HTMLTextAreaElement &&
      own.width * own.height > root.clientWidth * root.clientHeight * 0.6)
  )
    return undefined;
  const drawsText = (part: Element) =>
    !part.matches(FIELDS) && !part.contains(keys) && getComputedStyle(part).cursor === "text";
  return root.querySelectorAll("input:not([type=hidden]),select").length < 6 &&
    [...root.querySelectorAll(":scope > *, :scope > * > *, :scope > * > * > *, :scope > * > * > * > *")].some(drawsText)
    ? root
    : undefined;
}

function noteTickBox(input: HTMLInputElement) {
  const outer = input.parentElement?.closest("[role=checkbox],[role=radio],[role=switch]");
  if (outer) return void skins.echoes.set(input, false);
  const next = input.nextElementSibling;
  const isSkin =
    next &&
    next.localName !== "label" &&
    hasCue(next, "tickSkin") &&
    !next.matches(`${INTERACTIVE},[role]`) &&
    !next.querySelector(INTERACTIVE);
  if (isSkin && !input.checkVisibility() && !input.closest("label")) {
    noteSkin(next, input);
    skins.echoes.set(input, true);
  }
}

function noteEchoesOf(input: HTMLInputElement) {
  if (input.role === "combobox" || opensList(input)) {
    const widget = widgetOf(input);
    const [only, other] = textsOn(widget);
    // A tag's words are needed to tell its remove button from the others.
    if (
      only &&
      !other &&
      !only.contains(input) &&
      (isPlaceholder(only) || !only.closest("[class*=tag],[class*=multiple]"))
    )
      skins.echoes.set(only, false);
    const search = [...widget.querySelectorAll("input")].find(
      (it) => it !== input && !it.readOnly && it.type !== "hidden",
    );
    if (search && input.readOnly && !input.role) skins.echoes.set(search, false);
  } else if (input.value && input.value.length <= 12) {
    const slots = slotsUnder(input);
    if (slots.length) markSecret(input);
    for (const slot of slots) skins.echoes.set(slot, true);
  }
}

/** The boxes that spell out, a character each, what an unseen field holds. */
function slotsUnder(input: HTMLInputElement) {
  const style = getComputedStyle(input);
  const { width, right } = plainBox(input);
  if (alphaOf(style.webkitTextFillColor) >= FAINTEST && Number(style.opacity) >= FAINTEST && width > 4 && right > 0)
    return [];
  for (const box of lineage(input)
    .slice(1, 4)
    .filter((around) => around.clientHeight < 160)) {
    const slots = [...box.querySelectorAll("*")].filter((part) =>
      [...part.childNodes].some((node) => node instanceof Text && /^\s*[\p{L}\p{N}]\s*$/u.test(node.data)),
    );
    if (
      slots
        .map((slot) => slot.textContent?.trim())
        .join("")
        .toLowerCase() === input.value.toLowerCase()
    )
      return slots;
  }
  return [];
}

/** Some tables pin a column by laying a copy of it over themselves. The copy is the one that a person works. */
function noteCellsUnder(copy: HTMLTableElement) {
  const layer = lineage(copy)
    .slice(1, 3)
    .find((box) => getComputedStyle(box).position === "absolute");
  const [first] = copy.rows;
  if (!layer || !first || !copy.checkVisibility()) return;
  const isOriginal = (table: HTMLTableElement) =>
    !layer.contains(table) &&
    table.rows.length === copy.rows.length &&
    table.rows[0].cells.length > first.cells.length &&
    Math.abs(plainBox(table).top - plainBox(copy).top) < 3;
  const original = [...(layer.parentElement?.querySelectorAll("table") ?? [])].findLast(
    (table) =>
      isOriginal(table) && getComputedStyle(table.parentElement?.parentElement ?? table).position !== "absolute",
  );
  const likeness = (cell: Element) => `${classOf(cell.firstElementChild ?? cell)}\n${cell.textContent}`;
  for (const [at, row] of [...(original?.rows ?? [])].entries()) {
    const [cells, copies] = [[...row.cells], [...copy.rows[at].cells]];
    const under = [cells.slice(0, copies.length), cells.slice(-copies.length)].find(
      (end) => end.length === copies.length && end.every((cell, place) => likeness(cell) === likeness(copies[place])),
    );
    for (const cell of under ?? []) skins.echoes.set(cell, false);
  }
}

/** A thin track with a handle on it, and no role to say so. */
function isDrawnSlider(box: Element) {
  if (
    !/slider(\s|$)/.test(classOf(box)) ||
    box.clientWidth < 60 ||
    box.clientHeight > 24 ||
    box.closest("[role=slider],[role=presentation]")
  )
    return false;
  return (
    !box.querySelector("[role=slider],input") &&
    getComputedStyle(box).cursor === "pointer" &&
    drawnHandles(box).length > 0
  );
}

export function drawnHandles(track: Element) {
  const isHandle = (part: Element) =>
    part instanceof HTMLElement &&
    part.style.left.endsWith("%") &&
    !part.style.width &&
    !!(part.firstElementChild || !part.textContent) &&
    part.offsetHeight > (part.parentElement?.clientHeight ?? 0) &&
    part.offsetWidth < 48;
  return [...track.querySelectorAll("*")].filter(isHandle) as HTMLElement[];
}

/** The stars of a rating, if the element is one. */
export function starsIn(box: Element) {
  const stars = hasCue(box, "rating")
    ? [...box.children].filter(
        (star) => star.localName === box.firstElementChild?.localName && !/[^\s\p{Co}★☆]/u.test(star.textContent ?? ""),
      )
    : [];
  const isRow =
    stars.length >= 3 &&
    stars.length <= 10 &&
    box.clientHeight < 64 &&
    stars.every((star) => plainBox(star).width > 8 && plainBox(star).width < 64);
  return isRow &&
    (getComputedStyle(stars[0]).cursor === "pointer" ||
      !!box.querySelector("[role=radio]") ||
      box.role === "slider" ||
      stars.some((star) => star.firstElementChild?.localName === "i"))
    ? stars
    : [];
}

/** The rating that an element is, or is a star of. */
export function ratingAround(element: Element) {
  return lineage(element)
    .slice(0, 3)
    .find((box) => starsIn(box).length);
}

/** The figure of a slider or rating as it is drawn: its full stars, its handles' places on a known scale, or the tip over its handle. */
export function drawnFigure(box: Element) {
  const isFull = (star: Element) =>
    [star, ...star.querySelectorAll("*")].some((part) => part.ariaChecked === "true" || hasCue(part, "fullStar"));
  const stars = starsIn(box);
  if (stars.length) return String(stars.filter(isFull).length);
  if (box.ariaValueMax === null) return /-?\d+(\.\d+)?/.exec(box.textContent ?? "")?.[0] ?? "";
  const [least, most] = [Number(box.ariaValueMin), Number(box.ariaValueMax)];
  return drawnHandles(box)
    .map(({ style }) => Number((least + (parseFloat(style.left) / 100) * (most - least)).toPrecision(5)))
    .join("-");
}

/** The row of one-character boxes that a field is one of, or nothing. */
export function codeBoxesAround(field: Element): HTMLInputElement[] {
  if (!isCodeBox(field)) return [];
  const { top } = plainBox(field);
  for (const row of lineage(field).slice(1, 5)) {
    const boxes = [...row.querySelectorAll("input")].filter(
      (input) => input.type !== "hidden" && Math.abs(plainBox(input).top - top) < 4 && input.offsetWidth > 4,
    );
    if (boxes.length >= 4) return boxes.length <= 12 && boxes.every(isCodeBox) ? boxes : [];
  }
  return [];
}

function isCodeBox(field: Element) {
  if (
    !(field instanceof HTMLInputElement) ||
    !/^(text|tel|number|password)$/.test(field.type) ||
    field.offsetWidth > 96
  )
    return false;
  const clues = `${field.autocomplete} ${classOf(field)} ${classOf(field.parentElement ?? field)} ${field.name} ${field.ariaLabel}`;
  const isMarked = /one-time-code|otp|digit|(^|[^a-z])(pin|code)|验证码/i.test(clues);
  const isSquare = field.offsetWidth < field.offsetHeight * 1.6;
  const takesDigits = field.inputMode === "numeric" || field.type === "tel" || field.type === "password";
  if (field.maxLength === 1 || field.size === 1) return isMarked || (!field.closest("td") && field.maxLength <= 1);
  return (
    field.value.length <= 1 &&
    (field.autocomplete === "one-time-code" || (isSquare && (isMarked || (takesDigits && field.maxLength < 0))))
  );
}
