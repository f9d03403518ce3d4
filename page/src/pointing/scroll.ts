// Scrolling the container that really scrolls.

import { elementAt, lineage } from "../dom/elements.ts";
import { listening } from "../dom/hints.ts";
import { nextFrame } from "../waiting/quiet.ts";
import { intersect, overlaps, scrolls, viewportSight } from "../dom/visibility.ts";
import { seen } from "../dom/changes.ts";

/** How long a frame may take on a busy machine. */
const SCROLL_FRAME_MS = 250;

function canScroll(element: Element, vertical: boolean) {
  const room = vertical ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  const overflowOf = (box: Element) => getComputedStyle(box)[vertical ? "overflowY" : "overflowX"];
  if (room < 2) return false;
  if (element !== document.scrollingElement) return scrolls(overflowOf(element)) || listening.wheel.has(element);
  return ![document.documentElement, document.body].some((root) => root && /hidden|clip/.test(overflowOf(root)));
}

function areaInView(element: Element) {
  const { view } = viewportSight();
  const box = element.getBoundingClientRect();
  const { left, top, right, bottom } = intersect(box, view);
  return overlaps(box, view) ? (right - left) * (bottom - top) : 0;
}

/** With no element given: a modal's content, else the page, else the largest box that scrolls. */
function findScroller(from: Element | undefined, vertical: boolean) {
  const fits = (element: Element) => canScroll(element, vertical);
  const largest = (within: Element | Document) =>
    [...seen.scrolls.keys()]
      .filter((box) => (within === document || within.contains(box)) && fits(box) && areaInView(box))
      .toSorted((a, b) => areaInView(b) - areaInView(a))[0];
  const page = document.scrollingElement ?? document.documentElement;
  if (from) return (fits(from) ? from : largest(from)) ?? lineage(from).find(fits) ?? page;
  const centre = elementAt(innerWidth / 2, innerHeight / 2);
  const modal = centre?.closest(":modal,[aria-modal=true]");
  if (modal) return largest(modal) ?? lineage(modal).find(fits) ?? page;
  const inner = largest(document);
  const pageBarelyMoves = vertical && page.scrollHeight - page.clientHeight < 60;
  return inner && (!fits(page) || pageBarelyMoves) ? inner : page;
}

let lastScroll: { scroller: Element; vertical: boolean; from: number } | undefined;

function planScroll(from: Element | undefined, direction: Direction, pixels: number | null) {
  const vertical = direction !== "left" && direction !== "right";
  const scroller = findScroller(from, vertical);
  const [screen, at, length] = vertical
    ? [scroller.clientHeight, scroller.scrollTop, scroller.scrollHeight]
    : [scroller.clientWidth, scroller.scrollLeft, scroller.scrollWidth];
  const far = direction === "top" || direction === "bottom" ? length : (pixels ?? Math.round(screen * 0.85));
  const goesBack = /up|left|top/.test(direction);
  const room = goesBack ? at : length - screen - at;
  return { scroller, vertical, at, distance: goesBack ? -far : far, endsNearEnd: room - far < screen / 2 };
}

/** Whether this scroll would come near an end, where a feed loads more. */
export function nearsEnd(from: Element | undefined, direction: Direction, pixels: number | null) {
  return planScroll(from, direction, pixels).endsNearEnd;
}

/** Resolves once the page's listeners and observers have heard of it. */
export async function scroll(from: Element | undefined, direction: Direction, pixels: number | null) {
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

/**
 * Where to turn the wheel, if only that can move what is asked for: a box that cuts off its content and listens for
 * the wheel, or anything at all if nothing scrolls.
 */
export function wheelBox(from: Element | undefined, direction: Direction): [number, number, number, number] | null {
  const vertical = direction !== "left" && direction !== "right";
  const scroller = findScroller(from, vertical);
  const scrollsNatively = canScroll(scroller, vertical);
  const isInside = (box: Element) => box !== scroller && scroller.contains(box);
  const listens = (box: Element) => listening.wheel.has(box) && seen.scrolls.has(box);
  const clipping = [...seen.scrolls.keys()].filter(listens).toSorted((a, b) => areaInView(b) - areaInView(a));
  const own =
    from &&
    (lineage(from).filter(isInside).find(listens) ?? clipping.find((box) => from.contains(box) && isInside(box)));
  const box = own ?? (scrollsNatively || (!from && window !== top) ? undefined : (from ?? clipping[0] ?? scroller));
  if (!box) return null;
  if (from) box.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { left, top: upper, right, bottom } = intersect(box.getBoundingClientRect(), viewportSight().view);
  return right > left && bottom > upper ? [left, upper, right - left, bottom - upper] : null;
}

/** Scrolls the list that an option is in, even one that hides its bar. Tells whether it moved. */
export async function scrollList(option: Element, way: Scroll) {
  const around = lineage(option).slice(1);
  const popup = around.findIndex((box) => getComputedStyle(box).position === "fixed");
  const hasMore = (box: Element) =>
    box.scrollHeight > box.clientHeight + 8 && getComputedStyle(box).overflowY !== "visible" && box !== document.body;
  const list = around.slice(0, popup < 0 ? -1 : popup + 1).find(hasMore);
  if (!list) return false;
  const from = list.scrollTop;
  const toElement = option.getBoundingClientRect().top - list.getBoundingClientRect().top;
  list.scrollBy({ top: { top: -from, down: list.clientHeight * 0.9, toElement }[way], behavior: "instant" });
  if (list.scrollTop === from) return false;
  await nextFrame(SCROLL_FRAME_MS);
  await nextFrame();
  return true;
}

/** Scrolls so that a row is at the top, or else as far as its list goes. Tells by how many pixels it moved. */
export async function scrollPast(row: Element) {
  const from = row.getBoundingClientRect().top;
  row.scrollIntoView({ block: "start", inline: "nearest", behavior: "instant" });
  const moved = from - row.getBoundingClientRect().top;
  await nextFrame(SCROLL_FRAME_MS);
  await nextFrame(SCROLL_FRAME_MS);
  return moved;
}

let putPaneBack: (() => void) | undefined;

/** Makes the pane that scrolls in place of the page as long as its content, by animations that leave the DOM alone. */
export async function layPaneOpen(isOpen: boolean) {
  putPaneBack?.();
  putPaneBack = undefined;
  const pane = isOpen && findScroller(undefined, true);
  if (!pane || pane === document.scrollingElement || !canScroll(pane, true)) return;
  const { scrollTop } = pane;
  const hidden = pane.scrollHeight - pane.clientHeight;
  const styles = lineage(pane).map((box) => {
    const minHeight = `${box.getBoundingClientRect().height + hidden}px`;
    return {
      box,
      style: getComputedStyle(box).position === "fixed" ? { minHeight, position: "absolute" } : { minHeight },
    };
  });
  const held = styles.map(({ box, style }) => box.animate([style, style], { fill: "both" }));
  putPaneBack = () => {
    for (const animation of held) animation.cancel();
    pane.scrollTo({ top: scrollTop, behavior: "instant" });
  };
  await nextFrame(SCROLL_FRAME_MS);
  await nextFrame(SCROLL_FRAME_MS);
}

export function hasScroller() {
  return canScroll(findScroller(undefined, true), true);
}
