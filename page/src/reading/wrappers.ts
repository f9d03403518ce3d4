// What component libraries draw around a bare field: its box, the choices in it, and states told by class.

import { hasCue } from "../dom/cues.ts";
import { FIELDS, classOf, squeeze } from "../dom/elements.ts";
import { alphaOf, plainBox } from "../dom/visibility.ts";

/** Tags wrap, so a multiple select can be several lines high. */
const TALLEST_SHELL = 160;
const LIST_PARTS = "[role=listbox],[role=menu],[role=option],[role=tree]";

/** A class alone may be about a record, such as a disabled user, so the pointer must agree. */
export function looksDisabled(element: Element) {
  const marked = [element, element.parentElement].find(
    (box) => box && /disabled/i.test(classOf(box)) && hasCue(box, "disabled"),
  );
  if (!marked) return false;
  const { cursor, pointerEvents } = getComputedStyle(element);
  const isState = marked === element && /(^|\s)(is-|\S+--)?disabled(\s|$)/.test(classOf(element));
  return cursor === "not-allowed" || pointerEvents === "none" || (isState && cursor === "default");
}

export function looksChecked(element: Element) {
  return /checked|on/i.test(classOf(element)) && hasCue(element, hasCue(element, "switch") ? "on" : "checked");
}

function hasOutline(element: Element) {
  const style = getComputedStyle(element);
  return parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== "none";
}

/** The boxes drawn around a field, from the inside out: up to its outline, and the wrappers that fit that tightly. */
export function shells(field: Element) {
  const boxes: HTMLElement[] = [];
  let outline = hasOutline(field) ? plainBox(field) : undefined;
  for (let box = field.parentElement; box && box !== document.body && boxes.length < 7; box = box.parentElement) {
    const { width, height } = plainBox(box);
    const isLooser = outline && (width > outline.width + 4 || height > outline.height + 12);
    const shown = (selector: string) =>
      [...(box as Element).querySelectorAll(selector)].filter((it) => it.checkVisibility()).length;
    // A range has two fields in one outline, and a multiple select may have one for searching.
    if (isLooser || height > TALLEST_SHELL || shown("label") || shown(FIELDS) > 2) break;
    boxes.push(box);
    outline ??= hasOutline(box) ? plainBox(box) : undefined;
  }
  return outline ? boxes : [];
}

/** The whole of a control, as a person sees it. */
export function widgetOf(control: Element) {
  return (control instanceof HTMLInputElement && shells(control).at(-1)) || control;
}

/** Whether a text field is the face of a list, though it has no role to say so. */
export function opensList(field: Element) {
  if (!(field instanceof HTMLInputElement) || !/^(text|search)$/.test(field.type) || field.hasAttribute("role"))
    return false;
  const around = [
    field.parentElement,
    field.parentElement?.parentElement,
    field.parentElement?.parentElement?.parentElement,
  ];
  const named = around.findLast((box) => box && /select|cascader/i.test(classOf(box)) && hasCue(box, "list"));
  return !!named && shells(field).includes(named);
}

/** The elements whose text is drawn inside a widget's box, without the list that drops from it. */
export function textsOn(widget: Element) {
  const { top, bottom } = plainBox(widget);
  const walker = document.createTreeWalker(widget, NodeFilter.SHOW_TEXT);
  const parts: Set<Element> = new Set();
  while (walker.nextNode()) {
    const part = walker.currentNode.parentElement;
    if (
      !part ||
      !/[^\s\p{Co}×✕]/u.test(walker.currentNode.nodeValue ?? "") ||
      !part.checkVisibility({ visibilityProperty: true, opacityProperty: true })
    )
      continue;
    const list = part.closest(LIST_PARTS);
    const box = plainBox(part);
    if (
      box.width > 1 &&
      box.top < bottom - 2 &&
      box.bottom > top + 2 &&
      !(list && list !== widget && widget.contains(list))
    )
      parts.add(part);
  }
  return [...parts].filter(
    (part) => ![...parts].some((outer) => outer !== part && outer !== widget && outer.contains(part)),
  );
}

export function isPlaceholder(part: Element) {
  if (!hasCue(part, "placeholder") && !hasCue(part, "prompt") && !hasCue(part.parentElement, "placeholder"))
    return false;
  const { color } = getComputedStyle(part);
  return (
    alphaOf(color) < 0.5 ||
    (color.match(/[\d.]+/g) ?? []).slice(0, 3).every((level) => Number(level) > 115) ||
    (alphaOf(color) < 0.9 && hasCue(part, "prompt"))
  );
}

/** What a custom select shows as chosen. Most keep their input empty, and draw the choices next to it. */
export function choicesOn(control: Element) {
  const widget = widgetOf(control);
  const ownWords = (part: Element) =>
    [...part.childNodes].map((node) => (node instanceof Text ? node.data : "")).join("");
  const parts = textsOn(widget).filter((part) => !isPlaceholder(part));
  return parts
    .map((part) => squeeze(part === widget || !(part instanceof HTMLElement) ? ownWords(part) : part.innerText))
    .filter(Boolean);
}
