// What the DOM gives away where ARIA is silent: listeners, alerts, badges and shadow hosts.

import { FIELDS, INTERACTIVE, classOf, closedRoots } from "./dom.js";
import { observe, touch } from "./watch.js";

const ALERT_CLASS = /(^|[\s_-])(errors?|invalid-feedback|toast|alert|snackbar|message-notice|text-danger)($|\s)/;
const LIVE_CLASS = /(^|[\s_-])(pill|chip|tag|status|state|count|counter|price|clock|timer|time|ago|unread|ticker)($|\s)|badge/;
const CURRENT_CLASS = /(^|[\s_-])(active|current|selected)($|\s)/;
/** A taller box that is marked so is a panel, not the item that chose it. */
const TALLEST_ITEM = 90;
const HOST_TAGS = /^(div|span|p|section|article|aside|header|footer|main|nav|.+-.*)$/;

/** Elements on which the page listens for clicks, and for the wheel. `main-world/listeners.js` reports them. */
export const listening = { click: new WeakSet(), wheel: new WeakSet() };

/** Elements that a selector picked, which the tree keeps whatever they are. @type {WeakSet<Element>} */
export const pinned = new WeakSet();

/** Has the next reading keep the element. @param {Element} element */
export function pin(element) {
  if (!pinned.has(element)) touch(element);
  pinned.add(element);
}

export function hearListeners() {
  addEventListener(channel, noteListener, true);
}

/** @param {Event} event */
function noteListener(event) {
  event.stopImmediatePropagation();
  const set = /** @type {CustomEvent} */ (event).detail === "wheel" ? listening.wheel : listening.click;
  const element = /** @type {Element} */ (event.composedPath()[0]);
  if (!set.has(element)) touch(element);
  set.add(element);
}

/** Validation text and toasts often have only a class to show for it. @param {Element} element @param {string} className */
export function looksLikeAlert(element, className) {
  const announces = /polite|assertive/.test(element.getAttribute("aria-live") ?? "");
  if (!announces && !(className && ALERT_CLASS.test(className) && !className.includes("icon"))) return false;
  return (element.textContent ?? "").trim().length < 300 && !element.querySelector(announces ? `${INTERACTIVE},h1,h2,h3,li,tr` : FIELDS);
}

/** A badge, clock or price: small, with nothing in it that names or does anything. @param {Element} element @param {string} role @param {string} className */
export function looksLive(element, role, className) {
  const isMarked = role === "time" || role === "timer" || role === "status" || role === "marquee" || element.hasAttribute("datetime") || LIVE_CLASS.test(className) || LIVE_CLASS.test(element.id);
  return !!isMarked && element.childElementCount <= 2 && (element.textContent ?? "").trim().length <= 32 && !element.querySelector(`${INTERACTIVE},h1,h2,h3,h4,h5,h6`);
}

/** Whether the page marks it as the chosen one of its kind: a tab, a page number, a row. @param {Element} element @param {string} className */
export function isCurrent(element, className) {
  const mark = element.getAttribute("aria-current") ?? element.getAttribute("aria-selected");
  return mark === null ? CURRENT_CLASS.test(className) && element.clientHeight < TALLEST_ITEM && (element.parentElement?.childElementCount ?? 0) > 1 : mark !== "false";
}

/** Every step of a breadcrumb trail says where the page is. @param {Element} element @param {string} className */
export function isBreadcrumb(element, className) {
  return (/breadcrumbs?($|\s)/i.test(className) || (element.localName === "nav" && /breadcrumb/i.test(element.getAttribute("aria-label") ?? ""))) && element.clientHeight < TALLEST_ITEM;
}

/** Whether a neighbour is built alike. Only the first class counts, as later ones tell of states. @param {Element} element @param {string} className */
export function isRepeated(element, className) {
  const kind = (/** @type {string} */ classes) => classes.trimStart().split(" ", 1)[0];
  const isAlike = (/** @type {Element | null} */ other) => other?.localName === element.localName && (classOf(other) === className || kind(classOf(other)) === kind(className));
  return isAlike(element.previousElementSibling) || isAlike(element.nextElementSibling);
}

/** The size at which each possible host was last found to have no closed root. @type {WeakMap<Element, number>} */
const checkedHosts = new WeakMap();
/** @type {Element[]} */
export const possibleHosts = [];

/** A script cannot see a closed shadow root, but can see a custom element, or an empty box with a size. @param {Element} element @param {SizedBox} box */
export function notePossibleHost(element, box) {
  const area = Math.round(box.width * box.height);
  if (area > 0 && checkedHosts.get(element) !== area && HOST_TAGS.test(element.localName)) {
    checkedHosts.set(element, area);
    possibleHosts.push(element);
  }
}

/** @param {ShadowRoot} root */
export function adoptRoot(root) {
  closedRoots.set(root.host, root);
  observe(root);
  touch(root.host);
}
