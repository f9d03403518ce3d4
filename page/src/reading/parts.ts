// What each element gave at the last reading, so that the next can use it again where nothing has moved.

import { plainBox } from "../dom/visibility.ts";
import type { Staleness } from "./stale.ts";
import type { Inherited } from "./walk.ts";

/** An element with all that it holds, as one reading found it. */
export interface Part {
  element: Element;
  parent: Part | undefined;
  /** The same element's last part, while it is read and the parts in that may be used. */
  was: Part | undefined;
  outer: Inherited;
  /** The white space before it. */
  gap: number;
  gapAfter: number;
  /** The element before it. */
  before: Element | null;
  after: Element | null;
  box: SizedBox | undefined;
  /** Where its nodes begin, while it is read. */
  start: number;
  /** Its first node. */
  first: TreeNode | undefined;
  /** How many nodes it has. */
  count: number;
  /** The bottom of the lowest box in it. */
  lowest: number;
  /** How far down the floats before it reach. */
  floatsBefore: number;
  /** The same for those in it, or for itself if it is one. */
  floatsAfter: number;
  isFloat: boolean;
  /** In a table, a cell for each left edge. */
  columns: Map<number, Element> | undefined;
  /** Nothing outside it has a say in how it reads, but for `outer` and its two neighbours. */
  isSealed: boolean;
  /** The parts in it cannot be used without it. */
  isOpaque: boolean;
}

let parts: WeakMap<Element, Part> = new WeakMap();
/** The part being read. There is none if this reading is not kept. */
let currentPart: Part | undefined;
let rootPart: Part | undefined;
let staleness: Staleness | undefined;
let floatsEnd = -Infinity;

/** Keeps the parts that `read` finds. Those of the last such reading are used again unless they are `stale`. */
export function keepingParts(stale: Staleness | undefined, outer: Inherited, read: () => void) {
  if (!stale) parts = new WeakMap();
  [staleness, floatsEnd] = [stale, -Infinity];
  const root = newPart(document.documentElement, outer, 0, 0);
  root.was = stale && rootPart;
  [currentPart, rootPart] = [root, undefined];
  try {
    read();
    rootPart = root;
  } finally {
    root.was = currentPart = staleness = undefined;
  }
}

function newPart(element: Element, outer: Inherited, gap: number, start: number): Part {
  const [before, after] = [element.previousElementSibling, element.nextElementSibling];
  return {
    element,
    parent: currentPart,
    was: undefined,
    outer,
    gap,
    gapAfter: 0,
    before,
    after,
    box: undefined,
    start,
    first: undefined,
    count: 0,
    lowest: -Infinity,
    floatsBefore: floatsEnd,
    floatsAfter: -Infinity,
    isFloat: false,
    columns: undefined,
    isSealed: true,
    isOpaque: false,
  };
}

function lastPartOf(element: Element) {
  const part = currentPart?.was && parts.get(element);
  return part && part.parent === currentPart?.was && !staleness?.whole.has(element) ? part : undefined;
}

/** The element's last part, if reading it again would give the same. */
export function unchangedPart(element: Element, outer: Inherited, gap: number) {
  const part = lastPartOf(element);
  if (!currentPart || !staleness || !part?.isSealed || !part.box || part.gap !== gap || staleness.around.has(element))
    return undefined;
  const { before, after, box } = part;
  if (element.previousElementSibling !== before || element.nextElementSibling !== after) return undefined;
  if ((before && staleness.whole.has(before)) || (after && staleness.whole.has(after))) return undefined;
  if (!inheritsAlike(part.outer, outer, part.lowest) || (floatsEnd > box.top && !part.isFloat)) return undefined;
  const { x, y, width, height } = element.getBoundingClientRect();
  if (x !== box.left || y !== box.top || width !== box.width || height !== box.height) return undefined;
  part.parent = currentPart;
  handUp(part, currentPart);
  return part;
}

function inheritsAlike(was: Inherited, now: Inherited, lowest: number) {
  // A page that grows at its end clips what is above no differently.
  const clipsAlike = (a: Box, b: Box) =>
    a.left === b.left &&
    a.top === b.top &&
    a.right === b.right &&
    (a.bottom === b.bottom || lowest <= Math.min(a.bottom, b.bottom));
  return (
    was.depth === now.depth &&
    was.textFlags === now.textFlags &&
    was.opacity === now.opacity &&
    was.cursor === now.cursor &&
    was.isListenedTo === now.isListenedTo &&
    was.inControl === now.inControl &&
    clipsAlike(was.sight.reach, now.sight.reach) &&
    clipsAlike(was.sight.view, now.sight.view) &&
    clipsAlike(was.positionedSight.reach, now.positionedSight.reach) &&
    clipsAlike(was.positionedSight.view, now.positionedSight.view)
  );
}

export function openPart(element: Element, outer: Inherited, gap: number, start: number) {
  if (!currentPart) return;
  const was = lastPartOf(element);
  currentPart = newPart(element, outer, gap, start);
  currentPart.was = was?.isOpaque ? undefined : was;
  parts.set(element, currentPart);
}

export function closePart(nodes: TreeNode[], gapAfter: number) {
  const part = currentPart;
  if (!part?.parent) return;
  [part.was, part.gapAfter, part.first, part.count] = [
    undefined,
    gapAfter,
    nodes[part.start],
    nodes.length - part.start,
  ];
  if (part.isFloat) floatsEnd = part.floatsBefore;
  handUp(part, (currentPart = part.parent));
}

function handUp({ lowest, floatsAfter }: Part, parent: Part) {
  parent.lowest = Math.max(parent.lowest, lowest);
  parent.floatsAfter = Math.max(parent.floatsAfter, floatsAfter);
  floatsEnd = Math.max(floatsEnd, floatsAfter);
}

/** A float moves the lines beside it, even unseen, and leaves their boxes as they were. */
export function noteFloat(style: CSSStyleDeclaration) {
  if (!currentPart || style.cssFloat === "none") return;
  currentPart.isFloat = true;
  currentPart.floatsAfter = plainBox(currentPart.element).bottom + parseFloat(style.marginBottom);
  floatsEnd = -Infinity;
}

/** Notes where the element being read is drawn, and what else has a say in that. */
export function placePart(box: SizedBox, style: CSSStyleDeclaration, display: string, position: string) {
  const part = currentPart;
  if (!part) return;
  const { element, was } = part;
  part.box = box;
  noteBottom(box);
  // These can be laid out anew inside a box that stays as it was.
  const sharesLayout =
    display === "inline" ||
    display === "contents" ||
    (display.endsWith("grid") && `${style.gridTemplateColumns}${style.gridTemplateRows}`.includes("subgrid"));
  if (sharesLayout || (floatsEnd > box.top && !part.isFloat)) part.isSealed = false;
  if (position === "absolute") lookedAt((element as HTMLElement).offsetParent ?? document);
  else if (position === "fixed" || position === "sticky") lookedAt(document);
  if (was && (was.box?.width !== box.width || (was.box.height !== box.height && style.containerType !== "normal")))
    part.was = undefined;
  if (display.includes("table")) placeInTable(part, box, display);
}

/** One cell can move the columns of every row. */
function placeInTable(part: Part, box: SizedBox, display: string) {
  const { element, parent } = part;
  if (display === "table" || display === "inline-table") {
    if ([...(part.was?.columns ?? [])].some(([left, cell]) => cell.getBoundingClientRect().left !== left))
      part.was = undefined;
    part.columns = part.was?.columns ?? new Map();
  } else if (!parent?.columns) {
    lookedAt(document);
  } else if (display !== "table-cell") {
    part.columns = parent.columns;
  } else {
    if (!parent.columns.has(box.left)) parent.columns.set(box.left, element);
    if (element instanceof HTMLTableCellElement && element.rowSpan !== 1)
      lookedAt(element.closest("table") ?? document);
  }
}

export function noteBottom({ bottom }: Box) {
  if (currentPart && bottom > currentPart.lowest) currentPart.lowest = bottom;
}

/**
 * Call on reading anything outside the element being read, other than the attributes and styles of those around
 * it. With `document`, the element is read anew each time.
 */
export function lookedAt(other: Node | null | undefined) {
  if (!other) return;
  for (let part = currentPart; part && !part.element.contains(other); part = part.parent) part.isSealed = false;
}

/** Has all that the element being read holds be read whenever it is. */
export function readAsOne() {
  if (currentPart) [currentPart.isOpaque, currentPart.was] = [true, undefined];
}

/** Call on changing a node that an element inside the one being read has given. */
export function noteEdit(node: TreeNode) {
  node.isEdited = true;
  readAsOne();
}
