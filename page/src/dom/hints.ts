// What the DOM gives away where ARIA is silent: listeners, alerts, badges and shadow hosts.

import { FIELDS, INTERACTIVE, classOf, closedRoots } from "./elements.ts";
import { observe, noteChange } from "./changes.ts";
import { unreadRows, wantRowOf } from "./long-lists.ts";

const ALERT_CLASS = /(^|[\s_-])(errors?|invalid-feedback|toast|alert|snackbar|message-notice|text-danger)($|\s)/;
const FAILURE_CLASS = /error|danger|invalid|fail/i;
const LIVE_CLASS =
  /(^|[\s_-])(pill|chip|tag|status|state|count|counter|price|clock|timer|time|ago|unread|ticker)($|\s)|badge/;
const CURRENT_CLASS = /(^|[\s_-])(active|current|selected)($|\s)/;
/** A taller box that is marked so is a panel, not the item that chose it. */
const TALLEST_ITEM = 90;
const HOST_TAGS = /^(div|span|p|section|article|aside|header|footer|main|nav|.+-.*)$/;

/** Elements on which the page listens for clicks, and for the wheel. `main-world/listeners.js` reports them. */
export const listening = { click: new WeakSet(), wheel: new WeakSet() };

/** Elements that a selector picked, which the tree keeps whatever they are. */
export const pinned: WeakSet<Element> = new WeakSet();

/** Has the next reading keep the element. */
export function pin(element: Element) {
  if (!pinned.has(element)) noteChange();
  pinned.add(element);
  wantRowOf(element);
}

export function hearListeners() {
  addEventListener(channel, noteListener, true);
}

/** The rows to skip in each long list that the probe has come to. */
const unprobed: WeakMap<Element, Set<Element> | undefined> = new WeakMap();

function noteListener(event: Event) {
  event.stopImmediatePropagation();
  const { detail } = event as CustomEvent;
  const element = event.composedPath()[0] as Element;
  if (detail === "list") return void unprobed.set(element, unreadRows(element));
  if (detail === "row") {
    if (unprobed.get(element.parentElement ?? element)?.has(element)) event.preventDefault();
    return;
  }
  const set = detail === "wheel" ? listening.wheel : listening.click;
  if (!set.has(element)) noteChange();
  set.add(element);
}

/** Validation text and toasts often have only a class to show for it. */
export function looksLikeAlert(element: Element, className: string) {
  const announces = /polite|assertive/.test(element.getAttribute("aria-live") ?? "");
  if (!announces && !(className && ALERT_CLASS.test(className) && !className.includes("icon"))) return false;
  return (
    (element.textContent ?? "").trim().length < 300 &&
    !element.querySelector(announces ? `${INTERACTIVE},h1,h2,h3,li,tr` : FIELDS)
  );
}

/** Whether an alert tells of a failure: by a class on, around or in it, or by its red words. */
export function looksLikeFailure(alert: Element) {
  const parts = [alert, ...[...alert.querySelectorAll("*")].slice(0, 8)];
  const isRed = (part: Element) => {
    const [red, green, blue] =
      getComputedStyle(part)
        .color.match(/[\d.]+/g)
        ?.map(Number) ?? [];
    return red > 2 * Math.max(green, blue) && red > 100 && !part.childElementCount && !!part.textContent?.trim();
  };
  return (
    [alert.parentElement ?? alert, ...parts].some((part) => FAILURE_CLASS.test(classOf(part))) || parts.some(isRed)
  );
}

/** A badge, clock or price: small, with nothing in it that names or does anything. */
export function looksLive(element: Element, role: string, className: string) {
  const isMarked =
    role === "time" ||
    role === "timer" ||
    role === "status" ||
    role === "marquee" ||
    element.hasAttribute("datetime") ||
    LIVE_CLASS.test(className) ||
    LIVE_CLASS.test(element.id);
  return (
    !!isMarked &&
    element.childElementCount <= 2 &&
    (element.textContent ?? "").trim().length <= 32 &&
    !element.querySelector(`${INTERACTIVE},h1,h2,h3,h4,h5,h6`)
  );
}

/** Whether the page marks it as the chosen one of its kind: a tab, a page number, a row. */
export function isCurrent(element: Element, className: string) {
  const mark = element.getAttribute("aria-current") ?? element.getAttribute("aria-selected");
  if (mark !== null) return mark !== "false";
  if (!CURRENT_CLASS.test(className) || element.clientHeight >= TALLEST_ITEM) return false;
  const item = element.matches("li > :only-child") ? element.parentElement : element;
  return (item?.parentElement?.childElementCount ?? 0) > 1;
}

/** Every step of a breadcrumb trail says where the page is. */
export function isBreadcrumb(element: Element, className: string) {
  return (
    (/breadcrumbs?($|\s)/i.test(className) ||
      (element.localName === "nav" && /breadcrumb/i.test(element.getAttribute("aria-label") ?? ""))) &&
    element.clientHeight < TALLEST_ITEM
  );
}

/** Whether a neighbour is built alike. Only the first class counts, as later ones tell of states. */
export function isRepeated(element: Element, className: string) {
  const kind = (classes: string) => classes.trimStart().split(" ", 1)[0];
  const isAlike = (other: Element | null) =>
    other?.localName === element.localName &&
    (classOf(other) === className || kind(classOf(other)) === kind(className));
  return isAlike(element.previousElementSibling) || isAlike(element.nextElementSibling);
}

/** The size at which each possible host was last found to have no closed root. */
const checkedHosts: WeakMap<Element, number> = new WeakMap();
export const possibleHosts: Element[] = [];

/** A script cannot see a closed shadow root, but can see a custom element, or an empty box with a size. */
export function notePossibleHost(element: Element, box: SizedBox) {
  const area = Math.round(box.width * box.height);
  if (area > 0 && checkedHosts.get(element) !== area && HOST_TAGS.test(element.localName)) {
    checkedHosts.set(element, area);
    possibleHosts.push(element);
  }
}

export function adoptRoot(root: ShadowRoot) {
  closedRoots.set(root.host, root);
  observe(root);
  noteChange();
}
