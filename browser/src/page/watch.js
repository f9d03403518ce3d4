// Knowing cheaply whether the page is as it was last read.

import { hasContent } from "./dom.js";
import { noteRhythms } from "./restless.js";

/** What the last reading saw. Acting compares the page against it. */
export const seen = {
  /** Counts the readings. */
  reading: 0,
  url: "",
  /** The own text of each element that had any. @type {Map<Element, string>} */
  texts: new Map(),
  /** ARIA's name for each control. @type {Map<Element, string>} */
  names: new Map(),
  /** The elements that it took for controls. @type {Set<Element>} */
  controls: new Set(),
  /** The tabs, steps and rows that were marked as the current one. @type {Set<Element>} */
  current: new Set(),
  /** Where each control and each element with text was drawn. @type {Map<Element, number>} */
  tops: new Map(),
  /** Scripts can set these with no trace in the DOM. @type {Map<Element, string>} */
  fields: new Map(),
  /** @type {Map<Element, string>} */
  scrolls: new Map(),
  viewport: "",
};

export const changes = {
  count: 0,
  /** Like `count`, but without the steps of a script that animates a decoration. */
  news: 0,
  /** The count when the page was last read. */
  read: -1,
  /** Called as soon as the DOM has changed. @type {(() => void) | undefined} */
  listener: undefined,
};

const observer = new MutationObserver((records) => {
  noteChanges(records);
  changes.listener?.();
});

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  if (!records.length) return;
  changes.count++;
  noteRhythms(records);
  if (records.some(({ attributeName, target }) => attributeName !== "style" || hasContent(/** @type {Element} */ (target)))) changes.news++;
}

/** @param {Document | ShadowRoot} root */
export function observe(root) {
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

export function changeCount() {
  noteChanges(observer.takeRecords());
  return changes.count;
}

/** Makes the next reading a fresh one. */
export function touch() {
  changes.count++;
}

/** @param {Element} element */
export function fieldState(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.index).join();
  const { value, checked, indeterminate, validationMessage } = /** @type {HTMLInputElement} */ (element);
  return `${checked}${indeterminate}${element.matches(":user-invalid") && validationMessage}${value}`;
}

/** @param {Element} element */
export function scrollState(element) {
  return `${element.scrollLeft},${element.scrollTop}`;
}

export function viewportState() {
  return `${scrollX},${scrollY},${innerWidth},${innerHeight}`;
}

/** The text that an element shows itself, leaving out its children's. @param {Element} element */
export function ownText(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement) return element.value;
  let text = element.getAttribute("alt") ?? "";
  for (let child = element.firstChild; child; child = child.nextSibling) {
    if (child instanceof Text) text += child.data;
  }
  return text;
}

/**
 * Whether anything that a script can observe differs from a reading. It also brings style and
 * layout up to date, so that the browser's own counts of those reveal the changes that only CSS made.
 * @param {number} reading
 */
export function hasChanged(reading) {
  document.documentElement?.getBoundingClientRect();
  if (reading !== seen.reading) return true;
  if (changeCount() !== changes.read || seen.url !== location.href || seen.viewport !== viewportState()) return true;
  for (const [field, state] of seen.fields) if (fieldState(field) !== state) return true;
  for (const [scroller, state] of seen.scrolls) if (scrollState(scroller) !== state) return true;
  // The compositor runs some animations with no style work to count.
  return document.getAnimations().some((animation) => animation.playState === "running");
}
