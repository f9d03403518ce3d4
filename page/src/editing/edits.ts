// What a person does through the browser's own menus and pickers, which take no input from outside.

import { elementOf, focusedElement } from "../dom/elements.ts";
import { arm } from "../guarding/guard.ts";
import type { Meant } from "../guarding/unchanged.ts";
import { blockedByOverlay } from "../pointing/aim.ts";
import { isDisabled } from "../reading/controls.ts";
import { isCodeEditor } from "../reading/editors.ts";
import { announce, typingFieldOf } from "../reading/fields.ts";
import { markSecret } from "../reading/secrets.ts";
import { placeCaret } from "./caret.ts";
import { paste } from "./code.ts";

/** The browser lays a field out again for each line that is inserted. */
const MOST_INSERTED_LINES = 50;

/** The field that is to get the input, with its caret in place. */
async function prepare(meant: Meant, caret: Caret): Promise<HTMLElement | Refusal> {
  if (caret === "untouched") return (focusedElement() ?? document.body) as HTMLElement;
  const isOnPart = typeof caret === "object" && "onPart" in caret;
  const field = isOnPart ? elementOf(caret.onPart) : typingFieldOf(meant.element);
  if (!field || (isOnPart && !meant.element.contains(field))) return { problem: "changed" };
  const refusal = isDisabled(field) ? { problem: "disabled" as const } : blockedByOverlay(field);
  if (refusal) return refusal;
  // A select that a page hides behind its own cannot take the focus.
  const isPlaced = (await placeCaret(field, isOnPart ? "kept" : caret)) || field instanceof HTMLSelectElement;
  if (!field.isConnected || !meant.keepsContext()) return { problem: "changed" };
  return isPlaced ? field : { problem: "unfocusable" };
}

/** Places the caret, and lets keys reach only that field. */
export async function guardField(meant: Meant, caret: Caret) {
  const field = await prepare(meant, caret);
  if (!(field instanceof Element)) return field;
  // The focus often changes a field's placeholder, and with it its name.
  const holdsNow = () => field.isConnected && meant.keepsContext();
  arm({ ...meant, element: field, holdsNow }, "text", 0);
  return null;
}

/** Tells whether it had an effect. */
export async function edit(meant: Meant, caret: Caret, change: Edit) {
  const field = await prepare(meant, caret);
  if (!(field instanceof Element)) return field;
  if (change === "leave") field.blur();
  if (change === "tap") meant.element.click();
  if (typeof change === "string") return true;
  if ("paste" in change) return pasteInto(field, change.paste);
  if ("setValue" in change) return setValue(field as HTMLInputElement, change.setValue);
  for (const option of (field as HTMLSelectElement).options) option.selected = change.setOptions.includes(option.index);
  announce(field);
  return true;
}

/**
 * Enters a secret. Keys from outside go to whichever document has the focus when they arrive, but this cannot
 * leave the one whose origin it has checked.
 */
export async function enterSecret(meant: Meant, caret: Caret, text: string, origins: string[]) {
  const field = await prepare(meant, caret);
  if (!(field instanceof Element)) return field;
  if (!origins.includes(origin) || focusedElement() !== field) return { problem: "changed" as const };
  markSecret(field);
  secretFields.push(field);
  const key = { key: "Unidentified", bubbles: true, composed: true };
  field.dispatchEvent(new KeyboardEvent("keydown", key));
  const isEntered = focusedElement() === field && document.execCommand("insertText", false, text);
  field.dispatchEvent(new KeyboardEvent("keyup", key));
  return isEntered;
}

const secretFields: HTMLElement[] = [];

export function secretHeld(): SecretHeld {
  const isLegible = (field: HTMLElement) =>
    field.checkVisibility() &&
    !field.matches("[type=password]") &&
    !!((field as HTMLInputElement).value ?? field.textContent);
  return secretFields.some(isLegible) ? "shown" : secretFields.length ? "hidden" : "none";
}

function setValue(field: HTMLInputElement, value: string) {
  const trial = field.cloneNode() as HTMLInputElement;
  trial.value = value;
  if (value && !trial.value) return false;
  // This world has its own view of the element, so a framework's hook on `value` does not swallow the change.
  field.value = trial.value;
  announce(field);
  return true;
}

function pasteInto(field: HTMLElement, text: string) {
  if (isCodeEditor(field)) return paste(field, text);
  if (field instanceof HTMLTextAreaElement) return setSelected(field, text);
  const lines = text.split("\n");
  // An editor with a model of its own makes paragraphs of what is pasted.
  const isSpaced = /\n\s*\n/.test(text) && field.querySelector(":scope > p");
  return (
    paste(field, text, isSpaced ? asParagraphs(lines, "p") : undefined) ||
    (lines.length > MOST_INSERTED_LINES && document.execCommand("insertHTML", false, asParagraphs(lines, "div")))
  );
}

/** As the browser itself would copy them: a space that HTML would drop is a no-break space in a span. */
function asParagraphs(lines: string[], tag: "p" | "div") {
  const box = document.createElement("div");
  for (const line of lines)
    box.appendChild(document.createElement(tag)).append(line || (tag === "p" ? "" : document.createElement("br")));
  const html = box.innerHTML.replace(/(?<=[> ]) | (?=<)/g, "<span>&nbsp;</span>");
  return html.replaceAll("<p><span>", '<p style="white-space:pre-wrap"><span>');
}

function setSelected(field: HTMLTextAreaElement, text: string) {
  const event = { inputType: "insertFromPaste", data: text, bubbles: true, composed: true };
  if (!field.dispatchEvent(new InputEvent("beforeinput", { ...event, cancelable: true }))) return true;
  const { maxLength, value, selectionStart, selectionEnd } = field;
  const room = maxLength < 0 ? text.length : maxLength - value.length + selectionEnd - selectionStart;
  field.setRangeText(text.slice(0, room), selectionStart, selectionEnd, "end");
  field.dispatchEvent(new InputEvent("input", event));
  field.dispatchEvent(new Event("change", { bubbles: true }));
  return true;
}
