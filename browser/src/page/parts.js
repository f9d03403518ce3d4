// What each element gave at the last reading, so that the next can use it again where nothing has moved.

import { plainBox } from "./sight.js";

/**
 * An element with all that it holds, as one reading found it.
 * @typedef {object} Part
 * @property {Element} element
 * @property {Part | undefined} parent
 * @property {Part | undefined} was the same element's last part, while it is read and the parts in that may be used
 * @property {import("./read.js").Inherited} outer
 * @property {number} gap the white space before it
 * @property {number} gapAfter
 * @property {Element | null} before the element before it
 * @property {Element | null} after
 * @property {SizedBox | undefined} box
 * @property {number} start where its nodes begin, while it is read
 * @property {TreeNode | undefined} first its first node
 * @property {number} count how many nodes it has
 * @property {number} lowest the bottom of the lowest box in it
 * @property {number} floatsBefore how far down the floats before it reach
 * @property {number} floatsAfter the same for those in it, or for itself if it is one
 * @property {boolean} isFloat
 * @property {Map<number, Element> | undefined} columns in a table, a cell for each left edge
 * @property {boolean} isSealed nothing outside it has a say in how it reads, but for `outer` and its two neighbours
 * @property {boolean} isOpaque the parts in it cannot be used without it
 */

/** @type {WeakMap<Element, Part>} */
let parts = new WeakMap();
/** The part being read. There is none if this reading is not kept. @type {Part | undefined} */
let currentPart;
/** @type {Part | undefined} */
let rootPart;
/** @type {import("./stale.js").Staleness | undefined} */
let staleness;
let floatsEnd = -Infinity;

/** Keeps the parts that `read` finds. Those of the last such reading are used again unless they are `stale`. @param {import("./stale.js").Staleness | undefined} stale @param {import("./read.js").Inherited} outer @param {() => void} read */
export function keepingParts(stale, outer, read) {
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

/** @param {Element} element @param {import("./read.js").Inherited} outer @param {number} gap @param {number} start @returns {Part} */
function newPart(element, outer, gap, start) {
  const [before, after] = [element.previousElementSibling, element.nextElementSibling];
  return {
    element, parent: currentPart, was: undefined, outer, gap, gapAfter: 0, before, after, box: undefined, start, first: undefined, count: 0,
    lowest: -Infinity, floatsBefore: floatsEnd, floatsAfter: -Infinity, isFloat: false, columns: undefined, isSealed: true, isOpaque: false,
  };
}

/** @param {Element} element */
function lastPartOf(element) {
  const part = currentPart?.was && parts.get(element);
  return part && part.parent === currentPart?.was && !staleness?.whole.has(element) ? part : undefined;
}

/** The element's last part, if reading it again would give the same. @param {Element} element @param {import("./read.js").Inherited} outer @param {number} gap */
export function unchangedPart(element, outer, gap) {
  const part = lastPartOf(element);
  if (!currentPart || !staleness || !part?.isSealed || !part.box || part.gap !== gap || staleness.around.has(element)) return undefined;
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

/** @param {import("./read.js").Inherited} was @param {import("./read.js").Inherited} now @param {number} lowest */
function inheritsAlike(was, now, lowest) {
  // A page that grows at its end clips what is above no differently.
  const clipsAlike = (/** @type {Box} */ a, /** @type {Box} */ b) => a.left === b.left && a.top === b.top && a.right === b.right && (a.bottom === b.bottom || lowest <= Math.min(a.bottom, b.bottom));
  return (
    was.depth === now.depth && was.textFlags === now.textFlags && was.opacity === now.opacity && was.cursor === now.cursor &&
    was.isListenedTo === now.isListenedTo && was.inControl === now.inControl &&
    clipsAlike(was.sight.reach, now.sight.reach) && clipsAlike(was.sight.view, now.sight.view) &&
    clipsAlike(was.positionedSight.reach, now.positionedSight.reach) && clipsAlike(was.positionedSight.view, now.positionedSight.view)
  );
}

/** @param {Element} element @param {import("./read.js").Inherited} outer @param {number} gap @param {number} start */
export function openPart(element, outer, gap, start) {
  if (!currentPart) return;
  const was = lastPartOf(element);
  currentPart = newPart(element, outer, gap, start);
  currentPart.was = was?.isOpaque ? undefined : was;
  parts.set(element, currentPart);
}

/** @param {TreeNode[]} nodes @param {number} gapAfter */
export function closePart(nodes, gapAfter) {
  const part = currentPart;
  if (!part?.parent) return;
  [part.was, part.gapAfter, part.first, part.count] = [undefined, gapAfter, nodes[part.start], nodes.length - part.start];
  if (part.isFloat) floatsEnd = part.floatsBefore;
  handUp(part, (currentPart = part.parent));
}

/** @param {Part} part @param {Part} parent */
function handUp({ lowest, floatsAfter }, parent) {
  parent.lowest = Math.max(parent.lowest, lowest);
  parent.floatsAfter = Math.max(parent.floatsAfter, floatsAfter);
  floatsEnd = Math.max(floatsEnd, floatsAfter);
}

/** A float moves the lines beside it, even unseen, and leaves their boxes as they were. @param {CSSStyleDeclaration} style */
export function noteFloat(style) {
  if (!currentPart || style.cssFloat === "none") return;
  currentPart.isFloat = true;
  currentPart.floatsAfter = plainBox(currentPart.element).bottom + parseFloat(style.marginBottom);
  floatsEnd = -Infinity;
}

/** Notes where the element being read is drawn, and what else has a say in that. @param {SizedBox} box @param {CSSStyleDeclaration} style @param {string} display @param {string} position */
export function placePart(box, style, display, position) {
  const part = currentPart;
  if (!part) return;
  const { element, was } = part;
  part.box = box;
  noteBottom(box);
  // These can be laid out anew inside a box that stays as it was.
  const sharesLayout = display === "inline" || display === "contents" || (display.endsWith("grid") && `${style.gridTemplateColumns}${style.gridTemplateRows}`.includes("subgrid"));
  if (sharesLayout || (floatsEnd > box.top && !part.isFloat)) part.isSealed = false;
  if (position === "absolute") lookedAt(/** @type {HTMLElement} */ (element).offsetParent ?? document);
  else if (position === "fixed" || position === "sticky") lookedAt(document);
  if (was && (was.box?.width !== box.width || (was.box.height !== box.height && style.containerType !== "normal"))) part.was = undefined;
  if (display.includes("table")) placeInTable(part, box, display);
}

/** One cell can move the columns of every row. @param {Part} part @param {SizedBox} box @param {string} display */
function placeInTable(part, box, display) {
  const { element, parent } = part;
  if (display === "table" || display === "inline-table") {
    if ([...(part.was?.columns ?? [])].some(([left, cell]) => cell.getBoundingClientRect().left !== left)) part.was = undefined;
    part.columns = part.was?.columns ?? new Map();
  } else if (!parent?.columns) {
    lookedAt(document);
  } else if (display !== "table-cell") {
    part.columns = parent.columns;
  } else {
    if (!parent.columns.has(box.left)) parent.columns.set(box.left, element);
    if (element instanceof HTMLTableCellElement && element.rowSpan !== 1) lookedAt(element.closest("table") ?? document);
  }
}

/** @param {Box} box */
export function noteBottom({ bottom }) {
  if (currentPart && bottom > currentPart.lowest) currentPart.lowest = bottom;
}

/**
 * Call on reading anything outside the element being read, other than the attributes and styles of those around
 * it. With `document`, the element is read anew each time.
 * @param {Node | null | undefined} other
 */
export function lookedAt(other) {
  if (!other) return;
  for (let part = currentPart; part && !part.element.contains(other); part = part.parent) part.isSealed = false;
}

/** Has all that the element being read holds be read whenever it is. */
export function readAsOne() {
  if (currentPart) [currentPart.isOpaque, currentPart.was] = [true, undefined];
}

/** Call on changing a node that an element inside the one being read has given. @param {TreeNode} node */
export function noteEdit(node) {
  node.isEdited = true;
  readAsOne();
}
