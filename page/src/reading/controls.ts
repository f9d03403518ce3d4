// A control's role, name, value and states.

import { hasCue } from "../dom/cues.ts";
import { FIELDS, shownText, squeeze } from "../dom/elements.ts";
import { flattenRichText, frameOfEditor, isCodeEditor, linesInView, stressedPassages } from "./editors.ts";
import {
  CHECKED,
  CONTROL,
  DISABLED,
  EXPANDED,
  GUESSED,
  INVALID,
  MIXED,
  PRESSED,
  READONLY,
  SECRET,
  SELECTED,
  TAKES_TEXT,
} from "../dom/flags.ts";
import { fromIconClass, guessName, nearbyLabel } from "./names.ts";
import { MASK, isSecret } from "./secrets.ts";
import { choicesOn, looksChecked, looksDisabled, opensList, widgetOf } from "./wrappers.ts";
import { isShown } from "../dom/visibility.ts";
import { codeBoxesAround, drawnFigure, skinOf } from "./widgets.ts";

const TICK_ROLES = new Set(["checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"]);
const TEXT_ROLES = new Set(["textbox", "searchbox", "spinbutton"]);
const OTHER_ROLES = new Set(["button", "link", "tab", "menuitem", "option", "treeitem", "slider", "combobox"]);
/** Inputs that take their value in one fixed form, not as keystrokes. */
export const SET_TYPES = new Set(["date", "time", "datetime-local", "month", "week", "color", "range"]);
const STATE_IN_NAME = /\s*\((checked|unchecked|indeterminate)\)$/;
const LONGEST_NAME = 400;
const LONGEST_VALUE = 20_000;

/** The role that eref prints for a control, or "" if the element is none. */
export function controlRole(element: Element, aria: string) {
  const tag = element.localName;
  if (tag === "select" && element instanceof HTMLSelectElement) return "select";
  if (tag === "input" && element instanceof HTMLInputElement && element.type === "file") return "file";
  if (aria === "checkbox" && hasCue(skinOf(element), "switch")) return "switch";
  if (TICK_ROLES.has(aria) || OTHER_ROLES.has(aria)) return aria;
  if (TEXT_ROLES.has(aria) || isEditingHost(element, tag)) return opensList(element) ? "combobox" : "input";
  if (skinOf(element) === element) return "slider";
  // A role that only tells of a place in a list does not make a button or link any less one.
  const isListed = aria === "listitem" || aria === "article";
  if (isListed && tag === "a" && element.hasAttribute("href")) return "link";
  return tag === "summary" || (isListed && tag === "button") ? "button" : "";
}

function isEditingHost(element: Element, tag: string) {
  const mayBe = tag === "body" || element.hasAttribute("contenteditable");
  return (
    mayBe &&
    element instanceof HTMLElement &&
    element.isContentEditable &&
    (element === document.body || !element.parentElement?.isContentEditable)
  );
}

export function isTextField(element: Element): element is HTMLInputElement | HTMLTextAreaElement {
  const buttons = /^(button|submit|reset|image|checkbox|radio|file|hidden)$/;
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && !buttons.test(element.type));
}

export function takesText(element: Element) {
  return isTextField(element) || (element instanceof HTMLElement && element.isContentEditable) || isCodeEditor(element);
}

export function ariaName(element: Element) {
  const skin = element instanceof HTMLInputElement && skinOf(element);
  // The words on a switch tell its state, and are not its name.
  if (skin)
    return hasCue(skin, "switch")
      ? (element.ariaLabel ?? "")
      : shownText(skin) || playwright.getElementAccessibleNameText(element, true);
  // A row that opens a picker is named by its label, without the value that it shows.
  const shows = element.role === "button" && !element.ariaLabel && element.querySelector("input[readonly]");
  if (shows) return playwright.getElementAccessibleNameText(shows, false) || shownText(element);
  // ARIA names nothing under aria-hidden, though a person sees it there.
  return (
    playwright.getElementAccessibleNameText(element, false) ||
    (element.closest("[aria-hidden=true]") ? playwright.getElementAccessibleNameText(element, true) : "")
  );
}

export function isDisabled(element: Element) {
  return (
    element.matches(":disabled") ||
    playwright.getAriaDisabled(element) ||
    !!element.closest("[inert]") ||
    looksDisabled(skinOf(element) ?? element)
  );
}

export function isReadOnly(element: Element) {
  return (isTextField(element) && element.readOnly) || element.getAttribute("aria-readonly") === "true";
}

/** What a person sees and clicks in place of a control that the page hides. */
export function standIn(element: Element) {
  if (skinOf(element)) return skinOf(element);
  if (!(element instanceof HTMLInputElement) || !/^(checkbox|radio|file)$/.test(element.type)) return undefined;
  const label = [...(element.labels ?? [])].find(isShown);
  const parent = element.parentElement;
  const isWidget =
    parent && element.checkVisibility() && parent.offsetHeight < 64 && parent.querySelectorAll(FIELDS).length === 1;
  // A form's label for the whole line is further from what a person would click than the widget is.
  const isOwnLabel = label && (label.contains(element) || label.parentElement === parent);
  return !isOwnLabel && isWidget && isShown(parent) ? parent : label;
}

/** A control's value, in full and unmasked. */
export function valueOf(element: Element, role: string) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map((file) => file.name).join(", ");
  if (isCodeEditor(element)) return linesInView(element);
  if (isTextField(element)) return element.value || (role === "combobox" ? choicesOn(element).join(", ") : "");
  if (element instanceof HTMLElement && element.isContentEditable)
    return flattenRichText(element).text.replace(/\n+$/, "");
  // A slider with no `aria-valuenow` may have set its text once, and never again.
  const now =
    (role === "slider" && element.ariaValueNow === null && drawnFigure(element)) ||
    element.getAttribute("aria-valuetext") ||
    element.getAttribute("aria-valuenow");
  if (now) return now;
  if (role === "combobox") return choicesOn(element).join(", ");
  return role === "input" ? shownText(element) : "";
}

/**
 * The label beside a control whose own name says nothing of it, and changes as it is used: "Select…", "slider
 * between 0 and 9", "Cursor at row 3".
 */
function betterName(element: Element, role: string, name: string) {
  if (role === "combobox")
    return opensList(element) && (!name || name === squeeze(element.getAttribute("placeholder")))
      ? labelOver(widgetOf(element))
      : "";
  if (role === "slider") return !name || /\d\D+\d/.test(name) ? nearbyLabel(element) : "";
  if (role === "input")
    return (!name || /\brow \d/.test(name)) && isCodeEditor(element)
      ? nearbyLabel(frameOfEditor(element)) || "editor"
      : "";
  if (role === "switch") return !name && skinOf(element) ? labelOver(element) : "";
  return !name && skinOf(element) ? nearbyLabel(element) : "";
}

/** The label before a widget that may hold several fields. */
function labelOver(widget: Element) {
  const count = (box: Element) => [box, ...box.querySelectorAll(FIELDS)].filter((it) => it.matches(FIELDS)).length;
  let box = widget;
  while (
    !box.previousElementSibling &&
    box.parentElement &&
    box.parentElement !== document.body &&
    count(box.parentElement) === count(box) &&
    !box.previousSibling?.nodeValue?.trim()
  )
    box = box.parentElement;
  return nearbyLabel(box);
}

/** @param given ARIA's name */
export function describeControl(
  element: Element,
  role: string,
  aria: string,
  given: string,
): { flags: number; name: string; details: Details | undefined; secret: string } {
  const isField =
    role !== "link" && role !== "button" && /^(input|select|combobox|slider|file|checkbox|radio|switch)$/.test(role);
  let flags = CONTROL | states(element, role);
  // Icon fonts draw from the private use area.
  let name = /[^\s\p{Co}\p{Cf}]/u.test(given) ? given : "";
  if (!name && !isField) name = /[^\s\p{Co}\p{Cf}]/u.test(shownText(element)) ? shownText(element) : "";
  const details: Details = {};
  const better = isField ? betterName(element, role, name) : "";
  // A menu's caption cannot be told from a select's choice, but may serve to name it.
  if (role === "combobox" && !name && !isTextField(element)) details.alias = choicesOn(element)[0]?.toWellFormed();
  if (better && name) details.alias = name.toWellFormed();
  if (better) [name, flags] = [better, flags | GUESSED];
  if (TICK_ROLES.has(role) && STATE_IN_NAME.test(name))
    [details.alias, name] = [name.toWellFormed(), name.replace(STATE_IN_NAME, "")];
  if (!name && !skinOf(element) && (name = guessName(element, isField))) flags |= GUESSED;
  // A bell with a count on it is named only by the count.
  const icon = !isField && element.firstElementChild && /^[\s\p{Co}]*\d+\+?$/u.test(name) && fromIconClass(element);
  if (icon) [name, flags] = [`${icon} ${name}`, flags | GUESSED];
  name = isField ? withoutLabelMarks(name) : withoutEcho(name);

  let secret = "";
  if (aria && aria !== role) details.aria = aria;
  if (role === "link" || (element.localName === "a" && /^(button|menuitem)$/.test(role)))
    details.url = destination(element);
  if (isField && !TICK_ROLES.has(role)) {
    const value = valueOf(element, role);
    if (takesText(element)) flags |= TAKES_TEXT | (isSecret(element, name, value) ? SECRET : 0);
    const boxes = flags & SECRET ? codeBoxesAround(element) : [];
    if (flags & SECRET) secret = (value && boxes.map((box) => box.value).join("")) || value;
    // A label around a row of boxes names the first by what the others hold.
    const label = boxes.length && !element.ariaLabel && element.closest("label");
    if (label && label.querySelectorAll(FIELDS).length > 1) name = withoutLabelMarks(shownText(label));
    const rest = value.length > LONGEST_VALUE ? "… (`get value` has the rest)" : "";
    details.value = secret ? MASK : value.slice(0, LONGEST_VALUE).toWellFormed() + rest;
    const isRichText = element instanceof HTMLElement && element.isContentEditable && !isCodeEditor(element);
    if (isRichText && value && !(flags & SECRET)) Object.assign(details, stressedPassages(element));
  }
  // A calendar's "Choose a month" button shows which month it is now.
  const caption = role === "button" && element.hasAttribute("aria-label") ? shownText(element) : "";
  const saysMore = /^(?=.*[\p{L}\p{N}]).{1,30}$/u.test(caption) && !name.toLowerCase().includes(caption.toLowerCase());
  if (saysMore && caption.toLowerCase() !== "x") details.value = caption.toWellFormed();
  if (element instanceof HTMLSelectElement)
    details.options = [...element.options].map((option) => option.label.toWellFormed());
  if (element instanceof HTMLInputElement && SET_TYPES.has(element.type) && role !== "slider")
    details.kind = element.type;
  if (isField && element.matches(":user-invalid")) {
    flags |= INVALID;
    details.error = (element as HTMLInputElement).validationMessage.toWellFormed();
  }
  return { flags, name: limit(name), details: Object.keys(details).length ? details : undefined, secret };
}

/** The star of a required field and the colon after a label are no part of its name. */
function withoutLabelMarks(label: string) {
  return label.replace(/^[\s*＊]+|[\s:：*＊]+$/g, "") || label;
}

/** A picture's `alt` often repeats the caption beside it. */
function withoutEcho(name: string) {
  const half = name.slice(0, name.length / 2);
  return half.length > 8 && name === `${half} ${half}` ? half : name;
}

export function limit(name: string) {
  return (name.length > LONGEST_NAME ? `${squeeze(name).slice(0, LONGEST_NAME)}…` : name).toWellFormed();
}

function destination(link: Element) {
  const href = link.getAttribute("href") ?? "";
  const leadsNowhere = /^\s*(#!?|javascript:.*|data:.*|blob:.*)?\s*$/is.test(href);
  return leadsNowhere ? "" : (link instanceof HTMLAnchorElement ? link.href : href).toWellFormed();
}

export function states(element: Element, role: string) {
  let flags = 0;
  if (TICK_ROLES.has(role)) {
    const checked = playwright.getAriaChecked(element);
    flags |= checked === "mixed" ? MIXED : checked ? CHECKED : 0;
  } else if (role === "clickable" && looksChecked(element)) {
    flags |= CHECKED;
  }
  if (
    role === "link" ? element.getAttribute("aria-disabled") === "true" || looksDisabled(element) : isDisabled(element)
  )
    flags |= DISABLED;
  if (role === "input" && isReadOnly(element)) flags |= READONLY;
  if (element.getAttribute("aria-selected") === "true") flags |= SELECTED;
  if (element.getAttribute("aria-pressed") === "true") flags |= PRESSED;
  if (element.getAttribute("aria-invalid") === "true") flags |= INVALID;
  const isOpen = element.localName === "summary" && element.parentElement?.hasAttribute("open");
  return isOpen || element.getAttribute("aria-expanded") === "true" ? flags | EXPANDED : flags;
}
