// A control's role, name, value and states.

import { FIELDS, classOf, shownText, squeeze } from "./dom.js";
import { CHECKED, CONTROL, DISABLED, EXPANDED, GUESSED, INVALID, MIXED, PRESSED, READONLY, SECRET, SELECTED, TAKES_TEXT } from "./flags.js";
import { fromIconClass, guessName } from "./guess.js";
import { MASK, isSecret } from "./secrets.js";
import { alphaOf, isShown } from "./sight.js";

const TICK_ROLES = new Set(["checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"]);
const TEXT_ROLES = new Set(["textbox", "searchbox", "spinbutton"]);
const OTHER_ROLES = new Set(["button", "link", "tab", "menuitem", "option", "treeitem", "slider", "combobox"]);
/** Inputs that take their value in one fixed form, not as keystrokes. */
export const SET_TYPES = new Set(["date", "time", "datetime-local", "month", "week", "color", "range"]);
const LONGEST_NAME = 400;
const LONGEST_VALUE = 1000;

/** The role that eref prints for a control, or "" if the element is none. @param {Element} element @param {string} aria */
export function controlRole(element, aria) {
  const tag = element.localName;
  if (tag === "select" && element instanceof HTMLSelectElement) return "select";
  if (tag === "input" && element instanceof HTMLInputElement && element.type === "file") return "file";
  if (TICK_ROLES.has(aria) || OTHER_ROLES.has(aria)) return aria;
  if (TEXT_ROLES.has(aria) || isEditingHost(element, tag)) return "input";
  return tag === "summary" ? "button" : "";
}

/** @param {Element} element @param {string} tag */
function isEditingHost(element, tag) {
  const mayBe = tag === "body" || element.hasAttribute("contenteditable");
  return mayBe && element instanceof HTMLElement && element.isContentEditable && (element === document.body || !element.parentElement?.isContentEditable);
}

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
export function isTextField(element) {
  const buttons = /^(button|submit|reset|image|checkbox|radio|file|hidden)$/;
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && !buttons.test(element.type));
}

/** @param {Element} element */
export function takesText(element) {
  return isTextField(element) || (element instanceof HTMLElement && element.isContentEditable);
}

/** @param {Element} element */
export function ariaName(element) {
  // ARIA names nothing under aria-hidden, though a person sees it there.
  return playwright.getElementAccessibleNameText(element, false) || (element.closest("[aria-hidden=true]") ? playwright.getElementAccessibleNameText(element, true) : "");
}

/** @param {Element} element */
export function isDisabled(element) {
  return element.matches(":disabled") || playwright.getAriaDisabled(element) || !!element.closest("[inert]");
}

/** @param {Element} element */
export function isReadOnly(element) {
  return (isTextField(element) && element.readOnly) || element.getAttribute("aria-readonly") === "true";
}

/** What a person sees and clicks in place of a tick box or file input that the page hides. @param {Element} element */
export function standIn(element) {
  if (!(element instanceof HTMLInputElement) || !/^(checkbox|radio|file)$/.test(element.type)) return undefined;
  const label = [...(element.labels ?? [])].find(isShown);
  const parent = element.parentElement;
  const isWidget = parent && element.checkVisibility() && parent.offsetHeight < 64 && parent.querySelectorAll(FIELDS).length === 1;
  // A form's label for the whole line is further from what a person would click than the widget is.
  const isOwnLabel = label && (label.contains(element) || label.parentElement === parent);
  return !isOwnLabel && isWidget && isShown(parent) ? parent : label;
}

/** The boxes that a component library draws around a bare field, from the inside out. @param {Element} field */
export function shells(field) {
  /** @type {HTMLElement[]} */
  const boxes = [];
  for (let box = field.parentElement; box && boxes.length < 5; box = box.parentElement) {
    if (box.offsetHeight > 120 || box.querySelectorAll(FIELDS).length > 1 || box.querySelector("label")) break;
    boxes.push(box);
    const style = getComputedStyle(box);
    if (parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== "none") return boxes;
  }
  return [];
}

/** A control's value, in full and unmasked. @param {Element} element @param {string} role */
export function valueOf(element, role) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLInputElement && element.files) return [...element.files].map((file) => file.name).join(", ");
  if (isTextField(element)) return element.value || (role === "combobox" ? choiceBeside(element) : "");
  if (element instanceof HTMLElement && element.isContentEditable) return element.innerText.replace(/\n+$/, "");
  const now = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
  return now ?? (role === "combobox" || role === "input" ? shownText(element) : "");
}

/** Custom selects keep their input empty, and draw the choice next to it. @param {Element} input */
function choiceBeside(input) {
  const shell = shells(input).at(-1);
  const leaves = [...(shell?.querySelectorAll("*") ?? [])].filter((part) => !part.firstElementChild && isShown(part));
  return leaves.filter((leaf) => !isPlaceholder(leaf)).map(shownText).filter(Boolean).join(", ");
}

/** @param {Element} part */
function isPlaceholder(part) {
  const { color } = getComputedStyle(part);
  const isFaint = alphaOf(color) < 0.5 || (color.match(/[\d.]+/g) ?? []).slice(0, 3).every((level) => Number(level) > 115);
  return isFaint && /placeholder/i.test(classOf(part) + classOf(part.parentElement ?? part));
}

/** @param {Element} element @param {string} role @param {string} aria @param {string} given ARIA's name @returns {{ flags: number, name: string, details: Details | undefined, secret: string }} */
export function describeControl(element, role, aria, given) {
  const isField = role !== "link" && role !== "button" && /^(input|select|combobox|slider|file|checkbox|radio|switch)$/.test(role);
  let flags = CONTROL | states(element, role);
  // Icon fonts draw from the private use area.
  let name = /[^\s\p{Co}\p{Cf}]/u.test(given) ? given : "";
  if (!name && !isField) name = /[^\s\p{Co}\p{Cf}]/u.test(shownText(element)) ? shownText(element) : "";
  if (!name && (name = guessName(element, isField))) flags |= GUESSED;
  // A bell with a count on it is named only by the count.
  const icon = !isField && element.firstElementChild && /^[\s\p{Co}]*\d+\+?$/u.test(name) && fromIconClass(element);
  if (icon) [name, flags] = [`${icon} ${name}`, flags | GUESSED];
  name = isField ? withoutLabelMarks(name) : withoutEcho(name);

  /** @type {Details} */
  const details = {};
  let secret = "";
  if (aria && aria !== role) details.aria = aria;
  if (role === "link") details.url = destination(element);
  if (isField && !TICK_ROLES.has(role)) {
    const value = valueOf(element, role);
    if (takesText(element)) flags |= TAKES_TEXT | (isSecret(element, name, value) ? SECRET : 0);
    if (flags & SECRET) secret = value;
    details.value = secret ? MASK : value.slice(0, LONGEST_VALUE).toWellFormed();
  }
  // A calendar's "Choose a month" button shows which month it is now.
  const caption = role === "button" && element.hasAttribute("aria-label") ? shownText(element) : "";
  const saysMore = /^(?=.*[\p{L}\p{N}]).{1,30}$/u.test(caption) && !name.toLowerCase().includes(caption.toLowerCase());
  if (saysMore && caption.toLowerCase() !== "x") details.value = caption.toWellFormed();
  if (element instanceof HTMLSelectElement) details.options = [...element.options].map((option) => option.label.toWellFormed());
  if (element instanceof HTMLInputElement && SET_TYPES.has(element.type) && role !== "slider") details.kind = element.type;
  if (isField && element.matches(":user-invalid")) {
    flags |= INVALID;
    details.error = /** @type {HTMLInputElement} */ (element).validationMessage.toWellFormed();
  }
  return { flags, name: limit(name), details: Object.keys(details).length ? details : undefined, secret };
}

/** The star of a required field and the colon after a label are no part of its name. @param {string} label */
function withoutLabelMarks(label) {
  return label.replace(/^[\s*＊]+|[\s:：*＊]+$/g, "") || label;
}

/** A picture's `alt` often repeats the caption beside it. @param {string} name */
function withoutEcho(name) {
  const half = name.slice(0, name.length / 2);
  return half.length > 8 && name === `${half} ${half}` ? half : name;
}

/** @param {string} name */
export function limit(name) {
  return (name.length > LONGEST_NAME ? `${squeeze(name).slice(0, LONGEST_NAME)}…` : name).toWellFormed();
}

/** @param {Element} link */
function destination(link) {
  const href = link.getAttribute("href") ?? "";
  const leadsNowhere = /^\s*(#!?|javascript:.*|data:.*|blob:.*)?\s*$/is.test(href);
  return leadsNowhere ? "" : (link instanceof HTMLAnchorElement ? link.href : href).toWellFormed();
}

/** @param {Element} element @param {string} role */
export function states(element, role) {
  let flags = 0;
  if (TICK_ROLES.has(role)) {
    const checked = playwright.getAriaChecked(element);
    flags |= checked === "mixed" ? MIXED : checked ? CHECKED : 0;
  }
  if (role === "link" ? element.getAttribute("aria-disabled") === "true" : isDisabled(element)) flags |= DISABLED;
  if (role === "input" && isReadOnly(element)) flags |= READONLY;
  if (element.getAttribute("aria-selected") === "true") flags |= SELECTED;
  if (element.getAttribute("aria-pressed") === "true") flags |= PRESSED;
  if (element.getAttribute("aria-invalid") === "true") flags |= INVALID;
  const isOpen = element.localName === "summary" && element.parentElement?.hasAttribute("open");
  return isOpen || element.getAttribute("aria-expanded") === "true" ? flags | EXPANDED : flags;
}
