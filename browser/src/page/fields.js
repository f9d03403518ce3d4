// Putting values into fields, and reading them back.

import { blockedByOverlay } from "./aim.js";
import { SET_TYPES, controlRole, isDisabled, isReadOnly, isTextField, takesText, valueOf } from "./controls.js";
import { focusedElement, holds, idOf, squeeze } from "./dom.js";
import { MASK, isSecret } from "./secrets.js";
import { seen } from "./watch.js";

/** The field that a label or wrapper stands for. @param {HTMLElement} element */
export function fieldOf(element) {
  if (element.matches("input,select,textarea") || element.isContentEditable) return element;
  const inner = element.querySelectorAll("input:not([type=hidden]),select,textarea,[contenteditable=true]");
  return /** @type {HTMLElement} */ (element.closest("label")?.control ?? (inner.length === 1 ? inner[0] : element));
}

/** @param {HTMLElement} field @returns {Refusal | undefined} */
function refusal(field) {
  if (isDisabled(field)) return { problem: "disabled" };
  return isReadOnly(field) ? { problem: "readonly" } : blockedByOverlay(field);
}

/** @param {HTMLElement} field */
function announce(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Readies a field for typed text, or sets one that takes none. `form` is how a refused value should look.
 * @param {HTMLElement} field @param {string} text @param {boolean} append @returns {Refusal | { typed: boolean, before: string, form?: string }}
 */
export function beginEntry(field, text, append) {
  if (!takesText(field)) return { problem: "unsuitable" };
  const refused = refusal(field);
  if (refused) return refused;
  const before = readValue(field).value;
  field.focus({ preventScroll: true });
  if (field instanceof HTMLInputElement && (SET_TYPES.has(field.type) || field.type === "number")) {
    const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
    trial.value = text.trim();
    const isRead = field.type === "range" ? Number.isFinite(parseFloat(text)) : field.type === "color" ? /^#[\da-f]{6}$/i.test(text.trim()) : !!trial.value || !text;
    if (!isRead && !(append && field.type === "number")) return { typed: false, before, form: field.type };
    if (field.type !== "number") {
      // This world has its own view of the element, so a framework's hook on `value` does not swallow the change.
      field.value = trial.value;
      announce(field);
      return { typed: false, before };
    }
  }
  const focused = focusedElement();
  if (!focused || !(holds(field, focused) || holds(focused, field))) return { problem: "unfocusable" };
  placeCaret(field, append);
  return { typed: true, before };
}

/** @param {HTMLElement} field @param {boolean} atEnd */
function placeCaret(field, atEnd) {
  if (isTextField(field)) field.select();
  else getSelection()?.selectAllChildren(field);
  // Unlike `setSelectionRange`, this works in email and number inputs too.
  if (atEnd) getSelection()?.modify("move", "forward", "documentboundary");
}

/** A field's value, masked if it is secret; and how it compares with `wanted`. @param {HTMLElement} field @param {string} [wanted] @param {boolean} [append] */
export function readValue(field, wanted = "", append = false) {
  const role = controlRole(field, playwright.getAriaRole(field) ?? "");
  const value = isTextField(field) && wanted ? field.value : valueOf(field, role);
  const fits = (/** @type {(text: string) => string} */ form) => (append ? form(value).endsWith(form(wanted)) : form(value) === form(wanted));
  const letters = (/** @type {string} */ text) => text.normalize("NFKC").toLowerCase().replace(/[\s\p{P}\p{Sc}\p{Sm}]/gu, "");
  const isSame = fits(field.isContentEditable ? squeeze : (text) => text.replaceAll("\r", ""));
  const isCut = !append && letters(value).length < letters(wanted).length;
  const secret = takesText(field) && isSecret(field, seen.names.get(field) ?? "", value);
  return { value: secret && value ? MASK : value.toWellFormed(), secret, match: isSame ? "same" : fits(letters) ? "reformatted" : isCut ? "cut" : "other" };
}

/** The options of a native select, or nothing if the element is not one. @param {HTMLElement} field */
export function listOptions(field) {
  if (!(field instanceof HTMLSelectElement)) return null;
  const options = [...field.options].map((option) => ({ label: option.label.toWellFormed(), value: option.value.toWellFormed(), disabled: option.matches(":disabled"), selected: option.selected }));
  return { multiple: field.multiple, options };
}

/** @param {HTMLElement} field @param {[number, string][]} chosen each option's index and label @returns {Refusal | object} */
export function chooseOptions(field, chosen) {
  if (!(field instanceof HTMLSelectElement) || chosen.some(([index, label]) => field.options[index]?.label.toWellFormed() !== label)) return { problem: "changed" };
  const refused = refusal(field);
  if (refused) return refused;
  field.focus({ preventScroll: true });
  for (const option of field.options) option.selected = chosen.some(([index]) => index === option.index);
  announce(field);
  return {};
}

/** The number of the element if it can be ticked, or of the box that it stands for. @param {HTMLElement} element */
export function tickBoxOf(element) {
  const isTickBox = (/** @type {Element} */ box) => /checkbox|radio|switch/.test(playwright.getAriaRole(box) ?? "") || box.hasAttribute("aria-pressed");
  const box = [element, fieldOf(element)].find(isTickBox);
  return box ? idOf(box) : null;
}

/** @param {HTMLInputElement} input @param {[string, string, string][]} files name, type and base64 */
export function giveFiles(input, files) {
  const transfer = new DataTransfer();
  for (const [name, type, data] of files) {
    transfer.items.add(new File([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))], name, { type }));
  }
  input.files = transfer.files;
  announce(input);
}
