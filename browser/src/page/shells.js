// What component libraries draw around a bare field: its box, the choices in it, and states told by class.

import { FIELDS, classOf, squeeze } from "./dom.js";
import { lookedAt } from "./parts.js";
import { alphaOf, plainBox } from "./sight.js";

/** Tags wrap, so a multiple select can be several lines high. */
const TALLEST_SHELL = 160;
const LIST_PARTS = "[role=listbox],[role=menu],[role=option],[role=tree]";

/** Whether a class has one of the words as a part of its own: `is-disabled`, but not `disabled:opacity-50`. @param {Element | null | undefined} element @param {RegExp} words */
export function hasClassWord(element, words) {
  const names = element ? classOf(element).split(/\s+/) : [];
  return names.some((name) => !name.includes(":") && name.split(/[-_]+|(?<=[a-z])(?=[A-Z])/).some((word, at, all) => words.test(word.toLowerCase()) && !/^(not?|non|un)$/.test(all[at - 1])));
}

/** A class alone may be about a record, such as a disabled user, so the pointer must agree. @param {Element} element */
export function looksDisabled(element) {
  const marked = [element, element.parentElement].find((box) => box && /disabled/i.test(classOf(box)) && hasClassWord(box, /^disabled$/));
  if (!marked) return false;
  const { cursor, pointerEvents } = getComputedStyle(element);
  const isState = marked === element && /(^|\s)(is-|\S+--)?disabled(\s|$)/.test(classOf(element));
  return cursor === "not-allowed" || pointerEvents === "none" || (isState && cursor === "default");
}

/** @param {Element} element */
export function looksChecked(element) {
  return /checked|on/i.test(classOf(element)) && hasClassWord(element, hasClassWord(element, /^(switch|toggle)$/) ? /^(checked|on)$/ : /^checked$/);
}

/** @param {Element} element */
function hasOutline(element) {
  const style = getComputedStyle(element);
  return parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== "none";
}

/** The boxes drawn around a field, from the inside out: up to its outline, and the wrappers that fit that tightly. @param {Element} field */
export function shells(field) {
  /** @type {HTMLElement[]} */
  const boxes = [];
  let outline = hasOutline(field) ? plainBox(field) : undefined;
  for (let box = field.parentElement; box && box !== document.body && boxes.length < 7; box = box.parentElement) {
    lookedAt(box);
    const { width, height } = plainBox(box);
    const isLooser = outline && (width > outline.width + 4 || height > outline.height + 12);
    const shown = (/** @type {string} */ selector) => [.../** @type {Element} */ (box).querySelectorAll(selector)].filter((it) => it.checkVisibility()).length;
    // A range has two fields in one outline, and a multiple select may have one for searching.
    if (isLooser || height > TALLEST_SHELL || shown("label") || shown(FIELDS) > 2) break;
    boxes.push(box);
    outline ??= hasOutline(box) ? plainBox(box) : undefined;
  }
  return outline ? boxes : [];
}

/** The whole of a control, as a person sees it. @param {Element} control */
export function widgetOf(control) {
  return (control instanceof HTMLInputElement && shells(control).at(-1)) || control;
}

/** Whether a text field is the face of a list, though it has no role to say so. @param {Element} field */
export function opensList(field) {
  if (!(field instanceof HTMLInputElement) || !/^(text|search)$/.test(field.type) || field.hasAttribute("role")) return false;
  const around = [field.parentElement, field.parentElement?.parentElement, field.parentElement?.parentElement?.parentElement];
  const named = around.findLast((box) => box && /select|cascader/i.test(classOf(box)) && hasClassWord(box, /^(select|cascader)$/));
  return !!named && shells(field).includes(named);
}

/** The elements whose text is drawn inside a widget's box, without the list that drops from it. @param {Element} widget */
export function textsOn(widget) {
  const { top, bottom } = plainBox(widget);
  const walker = document.createTreeWalker(widget, NodeFilter.SHOW_TEXT);
  /** @type {Set<Element>} */
  const parts = new Set();
  while (walker.nextNode()) {
    const part = walker.currentNode.parentElement;
    if (!part || !/[^\s\p{Co}×✕]/u.test(walker.currentNode.nodeValue ?? "") || !part.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    const list = part.closest(LIST_PARTS);
    const box = plainBox(part);
    if (box.width > 1 && box.top < bottom - 2 && box.bottom > top + 2 && !(list && list !== widget && widget.contains(list))) parts.add(part);
  }
  return [...parts].filter((part) => ![...parts].some((outer) => outer !== part && outer !== widget && outer.contains(part)));
}

/** @param {Element} part */
export function isPlaceholder(part) {
  if (!hasClassWord(part, /^(placeholder|default)$/) && !hasClassWord(part.parentElement, /^placeholder$/)) return false;
  const { color } = getComputedStyle(part);
  return alphaOf(color) < 0.5 || (color.match(/[\d.]+/g) ?? []).slice(0, 3).every((level) => Number(level) > 115) || (alphaOf(color) < 0.9 && hasClassWord(part, /^default$/));
}

/** What a custom select shows as chosen. Most keep their input empty, and draw the choices next to it. @param {Element} control */
export function choicesOn(control) {
  const widget = widgetOf(control);
  const ownWords = (/** @type {Element} */ part) => [...part.childNodes].map((node) => (node instanceof Text ? node.data : "")).join("");
  const parts = textsOn(widget).filter((part) => !isPlaceholder(part));
  return parts.map((part) => squeeze(part === widget || !(part instanceof HTMLElement) ? ownWords(part) : part.innerText)).filter(Boolean);
}
