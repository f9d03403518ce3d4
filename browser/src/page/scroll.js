// Scrolling the container that really scrolls.

import { elementAt, lineage } from "./dom.js";
import { listening } from "./hints.js";
import { nextFrame } from "./settle.js";
import { intersect, overlaps, scrolls, viewportSight } from "./sight.js";
import { seen } from "./watch.js";

/** How long a frame may take on a busy machine. */
const SCROLL_FRAME_MS = 250;

/** @param {Element} element @param {boolean} vertical */
function canScroll(element, vertical) {
  const room = vertical ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  const overflowOf = (/** @type {Element} */ box) => getComputedStyle(box)[vertical ? "overflowY" : "overflowX"];
  if (room < 2) return false;
  if (element !== document.scrollingElement) return scrolls(overflowOf(element)) || listening.wheel.has(element);
  return ![document.documentElement, document.body].some((root) => root && /hidden|clip/.test(overflowOf(root)));
}

/** @param {Element} element */
function areaInView(element) {
  const { view } = viewportSight();
  const box = element.getBoundingClientRect();
  const { left, top, right, bottom } = intersect(box, view);
  return overlaps(box, view) ? (right - left) * (bottom - top) : 0;
}

/** With no element given: a modal's content, else the page, else the largest box that scrolls. @param {Element | undefined} from @param {boolean} vertical */
function findScroller(from, vertical) {
  const fits = (/** @type {Element} */ element) => canScroll(element, vertical);
  const largest = (/** @type {Element | Document} */ within) => [...seen.scrolls.keys()].filter((box) => (within === document || within.contains(box)) && fits(box) && areaInView(box)).toSorted((a, b) => areaInView(b) - areaInView(a))[0];
  const page = document.scrollingElement ?? document.documentElement;
  if (from) return (fits(from) ? from : largest(from)) ?? lineage(from).find(fits) ?? page;
  const centre = elementAt(innerWidth / 2, innerHeight / 2);
  const modal = centre?.closest(":modal,[aria-modal=true]");
  if (modal) return largest(modal) ?? lineage(modal).find(fits) ?? page;
  const inner = largest(document);
  const pageBarelyMoves = vertical && page.scrollHeight - page.clientHeight < 60;
  return inner && (!fits(page) || pageBarelyMoves) ? inner : page;
}

/** @type {{ scroller: Element, vertical: boolean, from: number } | undefined} */
let lastScroll;

/** @typedef {"up" | "down" | "left" | "right" | "top" | "bottom"} Direction */

/** @param {Element | undefined} from @param {Direction} direction @param {number | null} pixels */
function planScroll(from, direction, pixels) {
  const vertical = direction !== "left" && direction !== "right";
  const scroller = findScroller(from, vertical);
  const [screen, at, length] = vertical ? [scroller.clientHeight, scroller.scrollTop, scroller.scrollHeight] : [scroller.clientWidth, scroller.scrollLeft, scroller.scrollWidth];
  const far = direction === "top" || direction === "bottom" ? length : (pixels ?? Math.round(screen * 0.85));
  const goesBack = /up|left|top/.test(direction);
  const room = goesBack ? at : length - screen - at;
  return { scroller, vertical, at, distance: goesBack ? -far : far, endsNearEnd: room - far < screen / 2 };
}

/** Whether this scroll would come near an end, where a feed loads more. @param {Element | undefined} from @param {Direction} direction @param {number | null} pixels */
export function nearsEnd(from, direction, pixels) {
  return planScroll(from, direction, pixels).endsNearEnd;
}

/** Resolves once the page's listeners and observers have heard of it. @param {Element | undefined} from @param {Direction} direction @param {number | null} pixels */
export async function scroll(from, direction, pixels) {
  const { scroller, vertical, at, distance } = planScroll(from, direction, pixels);
  lastScroll = { scroller, vertical, from: at };
  scroller.scrollBy({ [vertical ? "top" : "left"]: distance, behavior: "instant" });
  await nextFrame(SCROLL_FRAME_MS);
  await nextFrame(SCROLL_FRAME_MS);
}

/** Asked once the page has settled, since reaching the end often loads more. */
export function scrollPosition() {
  if (!lastScroll) return null;
  const { scroller, vertical, from } = lastScroll;
  const at = vertical ? scroller.scrollTop : scroller.scrollLeft;
  const end = vertical ? scroller.scrollHeight - scroller.clientHeight : scroller.scrollWidth - scroller.clientWidth;
  return { at: Math.round(Math.abs(at)), end, moved: at !== from };
}

export function hasScroller() {
  return canScroll(findScroller(undefined, true), true);
}
