// What a person can see, at once or by scrolling.

import { lineage } from "./elements.ts";

/** Below this opacity nothing can be made out. */
export const FAINTEST = 0.05;
const SMALLEST_FONT = 3;
/** Colours that differ by no more in each channel, out of 255, cannot be told apart. */
const FAINTEST_CONTRAST = 8;

/** Where content can show, given the boxes that clip it: `reach` after any scrolling, `view` right now. */
export type Sight = { reach: Box; view: Box };

/** As a plain object, since each look at a `DOMRect` is a call into the browser. */
export function plainBox(thing: Element | Range): SizedBox {
  const { x, y, width, height } = thing.getBoundingClientRect();
  return { left: x, top: y, right: x + width, bottom: y + height, width, height };
}

/** In whole pixels, as a reading has it. */
export function rectOf(element: Element): Rect {
  const [left, top, width, height] = (({ x, y, width: w, height: h }) => [x, y, w, h].map(Math.round))(
    element.getBoundingClientRect(),
  );
  return { left, top, width, height };
}

export function viewportSight(): Sight {
  const view = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  return { reach: view, view };
}

export function documentSight(): Sight {
  const { view } = viewportSight();
  const root = document.scrollingElement ?? document.documentElement;
  const styles = [document.documentElement, document.body ?? root].map((element) => getComputedStyle(element));
  const reach = scrollArea(view, root, styles[1]);
  // Pages lock vertical scrolling while a modal is open, but sideways only to hide what is parked there.
  const locked = styles.some((style) => /hidden|clip/.test(style.overflowX));
  return { reach: locked ? { ...reach, left: 0, right: view.right } : reach, view };
}

function scrollArea(box: Box, scroller: Element, style: CSSStyleDeclaration): Box {
  const width = Math.max(scroller.scrollWidth, box.right - box.left);
  const height = Math.max(scroller.scrollHeight, box.bottom - box.top);
  const fromRight =
    style.direction === "rtl" || style.flexDirection === "row-reverse" || style.writingMode === "vertical-rl";
  const left = (fromRight ? box.right - width : box.left) - scroller.scrollLeft;
  const top = (style.flexDirection === "column-reverse" ? box.bottom - height : box.top) - scroller.scrollTop;
  return { left, top, right: left + width, bottom: top + height };
}

export function intersect(a: Box, b: Box): Box {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/** One pixel is how text is hidden from all but screen readers. */
export function overlaps(a: Box, b: Box) {
  return (
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1.5 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1.5
  );
}

export function encloses(outer: Box, inner: Box) {
  return (
    inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom
  );
}

/** The sight of what overflows `element`. */
export function clipSight(sight: Sight, element: Element, box: Box, style: CSSStyleDeclaration): Sight {
  const { overflowX, overflowY } = style;
  const frame = { left: box.left, top: box.top, right: box.right, bottom: box.bottom };
  if (overflowX === "visible") Object.assign(frame, { left: -Infinity, right: Infinity });
  if (overflowY === "visible") Object.assign(frame, { top: -Infinity, bottom: Infinity });
  const reach = intersect(sight.reach, frame);
  if (overlaps(sight.reach, frame) && (scrolls(overflowX) || scrolls(overflowY))) {
    const { left, right, top, bottom } = scrollArea(box, element, style);
    Object.assign(reach, scrolls(overflowX) && { left, right }, scrolls(overflowY) && { top, bottom });
  }
  return { reach, view: intersect(sight.view, frame) };
}

export function scrolls(overflow: string) {
  return overflow === "auto" || overflow === "scroll";
}

/** The ways to clip a box to nothing while screen readers still read it. */
export function isClippedAway(style: CSSStyleDeclaration) {
  const clip = style
    .getPropertyValue("clip")
    .match(/-?[\d.]+/g)
    ?.map(Number);
  const isTiny = clip?.length === 4 && (clip[1] - clip[3] <= 1 || clip[2] - clip[0] <= 1);
  return isTiny || /^(inset\((50|100)%|circle\(0(px|%)?[ )])/.test(style.clipPath);
}

/** Whether the text of `element` is large enough, and has a colour other than `paper`, the nearest background's. */
export function isLegible(element: Element, style: CSSStyleDeclaration, paper: string) {
  if (parseFloat(style.fontSize) < SMALLEST_FONT) return false;
  const ink = style.webkitTextFillColor;
  if (alphaOf(ink) < FAINTEST) return lineage(element).slice(0, 3).some(paintsItsText);
  return !looksAlike(ink, paper) || !liesOnPlainColour(element);
}

/** Most texts have the colours of the one before. */
let lastColours = { ink: "", paper: "", areAlike: true };

function looksAlike(ink: string, paper: string) {
  if (ink !== lastColours.ink || paper !== lastColours.paper)
    lastColours = { ink, paper, areAlike: areAlike(ink, paper) };
  return lastColours.areAlike;
}

function areAlike(ink: string, paper: string) {
  if (ink === paper) return true;
  if (!ink.startsWith("rgb") || !paper.startsWith("rgb(")) return false;
  const [inks, papers] = [ink, paper].map((colour) => colour.slice(colour.indexOf("(") + 1).split(",", 3));
  return inks.every((part, at) => Math.abs(parseInt(part) - parseInt(papers[at])) <= FAINTEST_CONTRAST);
}

export function alphaOf(colour: string) {
  return colour.startsWith("rgb(") ? 1 : Number(/(?:^rgba.*,|\/) ?([\d.]+)\)$/.exec(colour)?.[1] ?? 1);
}

function paintsItsText(element: Element) {
  const style = getComputedStyle(element);
  return style.backgroundClip.includes("text") || style.textShadow !== "none";
}

/** True only when nothing else can be behind the element: a positioned box may lie over a picture. */
function liesOnPlainColour(element: Element) {
  for (const around of lineage(element)) {
    const style = getComputedStyle(around);
    if (style.backgroundImage !== "none" || style.textShadow !== "none" || around instanceof SVGElement) return false;
    if (alphaOf(style.backgroundColor) > 0) return alphaOf(style.backgroundColor) === 1;
    if (style.position !== "static" || style.display.includes("grid") || style.colorScheme.includes("dark"))
      return false;
  }
  return window === top;
}

/** A quick test for one element, where the reader's full one is not at hand. */
export function isShown(element: Element) {
  return (
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    overlaps(element.getBoundingClientRect(), { left: -scrollX, top: -Infinity, right: Infinity, bottom: Infinity })
  );
}
