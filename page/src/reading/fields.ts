// Which field an element stands for, and what that holds.

import { hasCue } from "../dom/cues.ts";
import { controlRole, isReadOnly, isTextField, takesText, valueOf } from "./controls.ts";
import { idOf } from "../dom/elements.ts";
import { isCodeEditor } from "./editors.ts";
import { MASK, isSecret } from "./secrets.ts";
import { looksChecked, widgetOf } from "./wrappers.ts";
import { behindSkin, codeBoxesAround, drawnFigure, isEcho, ratingAround, skinOf } from "./widgets.ts";
import { seen } from "../dom/changes.ts";

const VALUE_HOLDERS = "input:not([type=hidden]),select,textarea,[contenteditable=true],[role=textbox],[role=slider]";

/** The field that a label, a wrapper or a skin stands for. */
export function fieldOf(given: HTMLElement): HTMLElement {
  const element = behindSkin(given) as HTMLElement;
  if (element.matches("input,select,textarea,[role=slider]") || skinOf(element)) return element;
  if (element.isContentEditable) return element.closest("[contenteditable]:not([contenteditable=false])") ?? element;
  const labelled = element.closest("label")?.control;
  if (labelled) return labelled;
  const all = [...new Set([...element.querySelectorAll(VALUE_HOLDERS)].map(behindSkin))] as HTMLElement[];
  const shown = all.filter((field) => skinOf(field) || (field.checkVisibility() && !isEcho(field)));
  // A dropdown's own search field is not what it holds.
  if (
    element.role === "combobox" &&
    !(shown.length === 1 && widgetOf(shown[0]).contains(element.firstElementChild) && isTextField(shown[0]))
  )
    return element;
  const [first, ...others] = shown.length
    ? shown
    : all.filter((field) => field.matches("select,[type=file],[type=checkbox],[type=radio]"));
  const isOneControl = (other: HTMLElement) =>
    widgetOf(first).contains(other) || (first.role === "slider" && other.role === "slider");
  if (first && (others.every(isOneControl) || codeBoxesAround(first).length === others.length + 1)) return first;
  const drawn = first ? [] : [...element.querySelectorAll("*")].filter((part) => skinOf(part) === part);
  return drawn.length === 1 ? (drawn[0] as HTMLElement) : element;
}

/** Where typing for a control goes. A select that is read-only, or no field at all, may have one for searching. */
export function typingFieldOf(element: HTMLElement) {
  const field = fieldOf(element);
  const isSelect = isReadOnly(field) || field.role === "combobox";
  if (!isSelect || (takesText(field) && !isReadOnly(field))) return field;
  const inputs = [...widgetOf(field).querySelectorAll("input")];
  return inputs.find((input) => isTextField(input) && !isReadOnly(input) && input.checkVisibility()) ?? field;
}

export function announce(field: HTMLElement) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * A control's value, masked if it is secret. `isWhole` is false if an editor gave only its lines in view.
 * @param readCode asks a code editor
 */
export function readValue(
  field: HTMLElement,
  readCode: (editor: HTMLElement) => { text: string; isWhole: boolean } | undefined,
) {
  const rating = field.role === "slider" ? undefined : ratingAround(field);
  const read = () =>
    rating ? drawnFigure(rating) : valueOf(field, controlRole(field, playwright.getAriaRole(field) ?? ""));
  const { text, isWhole } = (isCodeEditor(field) && readCode(field)) || { text: read(), isWhole: true };
  const isMasked = text && takesText(field) && isSecret(field, seen.names.get(field) ?? "", text);
  return { value: isMasked ? MASK : text.toWellFormed(), isWhole };
}

/** The number of the element if it can be ticked, or of the box that it stands for or shares a line with. */
export function tickBoxOf(element: HTMLElement) {
  const isTickBox = (box: Element) =>
    /checkbox|radio|switch/.test(playwright.getAriaRole(box) ?? "") || box.hasAttribute("aria-pressed");
  const ticksIn = (box: Element | null) =>
    [...(box?.querySelectorAll("input,[role]") ?? [])].filter(
      (part) => isTickBox(part) && (skinOf(part) || !isEcho(part)),
    );
  const item = element.closest("[role=treeitem]");
  const beside =
    element.matches("button,a[href],input,[role=button]") || (element.parentElement?.clientHeight ?? 0) > 64
      ? []
      : ticksIn(element.parentElement);
  const own = item
    ? ticksIn(item).filter((tick) => tick.closest("[role=treeitem]") === item)
    : ticksIn(element).length
      ? ticksIn(element)
      : beside;
  const isDrawn = looksChecked(element) || hasCue(element, "tickSkin");
  const box =
    [element, fieldOf(element), ...(own.length === 1 ? own : [])].find(isTickBox) ?? (isDrawn ? element : undefined);
  return box ? idOf(box) : null;
}
