// What the DOM tells of a control beyond what a reading has. `controls/src/facts.rs` explains each fact.

import { seen } from "../dom/changes.ts";
import { hasCue } from "../dom/cues.ts";
import { classOf, hasFocus, idOf, lineage } from "../dom/elements.ts";
import { inputCount } from "../dom/ticking.ts";
import { isShown, plainBox, rectOf } from "../dom/visibility.ts";
import { SET_TYPES, controlRole, isDisabled, isReadOnly, isTextField, takesText } from "./controls.ts";
import { flattenRichText, isCodeEditor, linesInView } from "./editors.ts";
import { fieldOf, typingFieldOf } from "./fields.ts";
import { scaleOf } from "./scales.ts";
import { isSecret } from "./secrets.ts";
import { codeBoxesAround, drawnFigure, ratingAround, starsIn } from "./widgets.ts";
import { choicesOn, opensList, shells, widgetOf } from "./wrappers.ts";

const CELLS = "td,[role=gridcell],[role=cell]";
const FORWARD = /next|right|forward|[›»>→]|下|后|後|翌/i;
const BACKWARD = /prev|left|back|last|[‹«<←]|上|前/i;
/** More parts than this make a panel, whose colours and choices say nothing. */
const MOST_PARTS = 200;

/** Nothing if the element is no longer drawn. */
export function describeField(element: HTMLElement): Field | null {
  const field = fieldOf(element);
  if (!element.checkVisibility() && !seen.controls.has(element) && !field.checkVisibility()) return null;
  const [kind, widget, typing] = [kindOf(element, field), widgetOf(field), typingFieldOf(element)];
  const text = isTextField(typing) && !isCodeEditor(field) ? typing.value || textOf(field) : textOf(field);
  const holder = field.closest("[role=combobox]") ?? field;
  const role = controlRole(field, playwright.getAriaRole(field) ?? "");
  const hasList = opensList(field) || field.ariaHasPopup === "listbox";
  const isPicker = (box: Element) =>
    box.hasAttribute("aria-haspopup") ||
    hasCue(box, "picker") ||
    (isReadOnly(field) && (hasCue(box, "list") || getComputedStyle(box).cursor === "pointer"));
  const related = (attribute: string) =>
    [field, holder].flatMap((it) => it.getAttribute(attribute)?.split(/\s+/) ?? []).flatMap(byIdNear(field));
  const expanded = field.ariaExpanded ?? holder.ariaExpanded;
  const hints = [seen.names.get(field), field.getAttribute("placeholder")];
  const drawsChoices = !takesText(field) || role === "combobox" || isReadOnly(field);
  return {
    kind,
    text: text.toWellFormed(),
    choices:
      drawsChoices && widget.querySelectorAll("*").length < MOST_PARTS
        ? choicesOn(field).map((choice) => choice.toWellFormed())
        : [],
    widget: rectOf(widget),
    owns: [...related("aria-controls"), ...related("aria-owns")].map(idOf),
    expanded: expanded === null ? null : expanded === "true",
    hints: [...hints, ...related("aria-describedby").map((it) => it.textContent)].join(" ").toWellFormed(),
    inputs: inputCount(),
    isDisabled: isDisabled(field),
    isReadonly: isReadOnly(kind.is === "cell" ? (field.closest(CELLS) ?? field) : field),
    isSecret: takesText(field) && isSecret(field, seen.names.get(field) ?? "", text),
    isInvalid: field.ariaInvalid === "true",
    isInForm: !!field.closest("form"),
    isStepper: field.role === "spinbutton",
    hasFocus: hasFocus(widget),
    canSearch: isTextField(typing) && !isReadOnly(typing),
    opensPicker:
      role === "combobox" ||
      (isTextField(field) &&
        ((isReadOnly(field) && !!field.closest("[role=button]")) || [field, ...shells(field)].some(isPicker))),
    opensList: hasList,
  };
}

function byIdNear(element: Element) {
  return (id: string) => (element.getRootNode() as Document).getElementById(id) ?? [];
}

function textOf(field: HTMLElement) {
  if (isCodeEditor(field) && !field.isContentEditable) return linesInView(field);
  if (isTextField(field)) return field.value;
  const isChoice = field.matches("select,[role=combobox],[aria-haspopup]") && !field.isContentEditable;
  return isChoice ? "" : flattenRichText(field).text;
}

function kindOf(element: HTMLElement, field: HTMLElement): Kind {
  if (field instanceof HTMLSelectElement) {
    const describe = (option: HTMLOptionElement) => ({
      label: option.label.toWellFormed(),
      value: option.value.toWellFormed(),
      chosen: option.selected,
      disabled: option.matches(":disabled"),
    });
    return { is: "select", options: [...field.options].map(describe), multiple: field.multiple };
  }
  const [rating, boxes] = [ratingAround(element), codeBoxesAround(field)];
  if (rating)
    return {
      is: "rating",
      stars: starsIn(rating).map(rectOf),
      value: Number(rating.ariaValueNow ?? drawnFigure(rating)),
    };
  if (boxes.length) return { is: "boxes", boxes: boxes.map(idOf) };
  if (field instanceof HTMLInputElement && (SET_TYPES.has(field.type) || field.type === "number")) {
    const [least, most] = field.type === "range" ? [Number(field.min || 0), Number(field.max || 100)] : [null, null];
    return { is: "formatted", form: field.type, least, most };
  }
  if (isCodeEditor(field)) return { is: "code" };
  const isSwatch = lineage(field)
    .slice(0, 3)
    .some((box) => hasCue(box, "colour"));
  if (takesText(field) && !(isSwatch && isReadOnly(field)))
    return { is: field instanceof HTMLInputElement ? "line" : isTextField(field) ? "area" : "rich" };
  const isScale = field.role === "spinbutton" || controlRole(field, playwright.getAriaRole(field) ?? "") === "slider";
  if (isScale) return { is: "scale", ...scaleOf(field) };
  return cellKind(field) ?? (isSwatch ? { is: "swatch", colours: coloursOf(field) } : { is: "other" });
}

/** The cell that an element is, or is the plain text of, if clicking that is safe. */
function cellKind(element: Element): Kind | undefined {
  const cell = element.closest(CELLS);
  if (!cell || element.querySelector("[role=radio],[type=radio]")) return undefined;
  const found = { is: "cell" as const, cell: idOf(cell), grid: cell.role === "gridcell" };
  const [button, other] = cell.querySelectorAll("button,[role=button]");
  // A button beside a field that is not yet shown is there to show it.
  const waiting = [...cell.querySelectorAll("input[type=text],input:not([type]),textarea")].some((it) => !isShown(it));
  if (waiting && button && !other && (button.contains(element) || element === cell)) return { ...found, button: true };
  const parts = [cell, ...cell.querySelectorAll("*")];
  // What invites a click and says nothing of editing may do something else, such as delete its row.
  const mayAct =
    !!element.closest("a[href],button,[role=button],input,select,textarea,[role=combobox]") ||
    (parts.some((part) => getComputedStyle(part).cursor === "pointer") &&
      !parts.some((part) => hasCue(part, "editable") || part.hasAttribute("data-edit")));
  return mayAct ? undefined : { ...found, button: false };
}

function coloursOf(swatch: Element) {
  const levels = (part: Element) => (getComputedStyle(part).backgroundColor.match(/\d+/g) ?? []).slice(0, 3);
  const code = (level: string) => Number(level).toString(16).padStart(2, "0");
  const parts = [swatch, ...swatch.querySelectorAll("*")].slice(0, MOST_PARTS);
  return parts.map((part) => `#${levels(part).map(code).join("")}`);
}

export function describePart(element: HTMLElement): Part {
  const own = plainBox(element);
  const words = firstWordsOf(element);
  const caption = words && plainBox(words);
  const holder = words?.startContainer.parentElement ?? element;
  const item = element.closest("[role=treeitem]") ?? element;
  const placeOf = ({ left, top, width, height }: SizedBox, furthest = Infinity): [number, number] | null => {
    const [x, y] = [left + Math.min(width / 2, furthest) - own.left, top + height / 2 - own.top];
    return x >= 0 && y >= 0 && x <= own.width && y <= own.height ? [x, y] : null;
  };
  const line = caption ?? own;
  const isOnLine = (part: Element) =>
    isShown(part) && !part.contains(holder) && plainBox(part).top < line.bottom && plainBox(part).bottom > line.top;
  const beside = [...item.querySelectorAll("*")].slice(0, MOST_PARTS).filter(isOnLine);
  const tick = beside.find(
    (part) => part.matches("[role=checkbox],[role=radio],[type=checkbox]") || hasCue(part, "tick"),
  );
  const tickAt = tick && placeOf(plainBox(tick));
  const expander = beside.find((part) => hasCue(part, "expander") && !hasCue(part, "leaf"));
  const isOn = (part: Element) => part.ariaChecked === "true" || hasCue(part, "chosen") || part.matches(":checked");
  const cell = element.closest(CELLS);
  const faces = cell ? [cell, element, ...cell.children] : [element, holder.closest("[role=option]") ?? element];
  const clues = [element, ...element.children]
    .map((it) => `${classOf(it)} ${it.ariaLabel ?? ""} ${it.getAttribute("title") ?? ""}`)
    .concat(element.textContent ?? "")
    .join(" ");
  const isSideways = !hasCue(element, "remover");
  return {
    caption: caption ? placeOf(caption, 20) : null,
    tick: tick && tickAt ? { at: tickAt, on: isOn(tick) || !!tick.querySelector(":checked") } : null,
    expander: expander ? placeOf(plainBox(expander)) : null,
    expanded: item.ariaExpanded === null ? null : item.ariaExpanded === "true",
    turns: isSideways ? Number(FORWARD.test(clues)) - Number(BACKWARD.test(clues)) : 0,
    isMarked: [item, ...faces].some(
      (it) => isOn(it) || it.ariaSelected === "true" || (cell && hasCue(it, "chosenDay")),
    ),
    hasSureMarks: !!tick || hasCue(element, "checked") || !!element.closest("[aria-multiselectable=true]"),
    isDisabled:
      getComputedStyle(holder).cursor === "not-allowed" ||
      faces.some((it) => isDisabled(it) || (!!(cell || element.role === "gridcell") && hasCue(it, "disabled"))),
    leadsOn:
      /true|menu/.test(element.ariaHasPopup ?? "") || [element, ...beside].some((part) => hasCue(part, "leadsOn")),
    confirms: hasCue(element, "confirms"),
  };
}

function firstWordsOf(element: Element) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { nodeValue, parentElement } = texts.currentNode;
    if (!/[^\s\p{Co}]/u.test(nodeValue ?? "") || !parentElement || !isShown(parentElement)) continue;
    const range = document.createRange();
    range.selectNodeContents(texts.currentNode);
    return range;
  }
  return undefined;
}
