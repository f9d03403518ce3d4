// The walk that turns a document into the flat tree that `snapshots` takes.
//
// Roles and names come from Playwright's ARIA engine. Its own walk is not used here: it names every
// cell and row, which is most of its time, and it knows nothing of sight, listeners or closed roots.

import { invitation, promote, promoteBareMenu } from "./clickable.js";
import { ariaName, controlRole, describeControl, limit, standIn } from "./controls.js";
import { FIELDS, classOf, idOf, shadowOf } from "./dom.js";
import { nameLines, noteLine, promoteShape } from "./drawings.js";
import { BREAK, CODE, CONTROL, CRUMB, CURRENT, GUESSED, IN_DRAWING, IN_VIEW, LABEL, LIVE, MODAL, OPENS, PINNED, PLACED, REPEATED, SPACED, STRONG, UNSEEN } from "./flags.js";
import { fromIdentifier } from "./guess.js";
import { isBreadcrumb, isCurrent, isRepeated, listening, looksLikeAlert, looksLive, notePossibleHost, pinned } from "./hints.js";
import { closePart, keepingParts, lookedAt, noteBottom, noteFloat, openPart, placePart, readAsOne, unchangedPart } from "./parts.js";
import { restlessness } from "./restless.js";
import { withoutSecrets } from "./secrets.js";
import { shells } from "./shells.js";
import { controlDrawnBy, findSkins, isEcho } from "./skins.js";
import { FAINTEST, alphaOf, clipSight, documentSight, encloses, isClippedAway, isLegible, overlaps, plainBox, scrolls, viewportSight } from "./sight.js";
import { markWhole } from "./stale.js";
import { changes, fieldState, forget, observe, ownText, scrollState, seen } from "./watch.js";

const SKIPPED_TAGS = new Set(["head", "script", "style", "noscript", "template", "defs", "title", "desc", "eref-overlay"]);
/** What these hold is drawn by the browser, or not at all. */
const OPAQUE_TAGS = new Set(["input", "select", "textarea", "iframe", "frame", "video", "audio", "object", "img"]);
const NAMED_ROLES = /^(dialog|alertdialog|form|region|navigation|complementary|search|group|radiogroup|tabpanel|listbox|menu|table|grid)$/;
/** Roles of running text, which need no node of their own. */
const PHRASING_ROLES = new Set(["generic", "strong", "emphasis", "code", "mark", "time", "subscript", "superscript", "insertion", "deletion"]);
/** Far past any real page, and short of the stack's end. */
const DEEPEST = 1500;
const { ELEMENT_NODE, TEXT_NODE } = Node;

/**
 * What an element hands down to its children.
 * @typedef {object} Inherited
 * @property {number} depth
 * @property {number} nesting
 * @property {import("./sight.js").Sight} sight
 * @property {import("./sight.js").Sight} positionedSight what clips an absolutely positioned descendant
 * @property {number} textFlags
 * @property {number} opacity
 * @property {string} cursor
 * @property {boolean} isListenedTo a listener on a small box around it may serve it
 * @property {boolean} inControl
 */

/** @type {TreeNode[]} */
let tree = [];
/** The nodes of the last reading, if this one may use them. @type {TreeNode[]} */
let earlierTree = [];
/** The white space or block boundary that the next text or control follows. */
let gap = 0;
const textRange = document.createRange();

/**
 * The document's nodes. With `stale`, those of the other parts are taken from the `earlier` ones.
 * @param {{ keeps: boolean, stale?: import("./stale.js").Staleness, earlier?: TreeNode[] }} how
 */
export function walk({ keeps, stale, earlier = [] }) {
  const root = document.documentElement;
  [tree, earlierTree, gap] = [[[0, "document", 0, 0]], earlier, BREAK];
  playwright.beginAriaCaches();
  try {
    const skinned = findSkins(document);
    if (stale) for (const element of [...skinned, ...changes.touched.splice(0)]) markWhole(stale, element);
    const sight = root && documentSight();
    const outer = { depth: 1, nesting: 0, sight, positionedSight: sight, textFlags: 0, opacity: 1, cursor: "auto", isListenedTo: false, inControl: false };
    if (root && keeps) keepingParts(stale, outer, () => visit(root, outer));
    else if (root) visit(root, outer);
  } finally {
    playwright.endAriaCaches();
  }
  const nodes = tree;
  [tree, earlierTree] = [[], []];
  const secrets = secretsIn(nodes);
  const isFresh = (/** @type {TreeNode} */ node) => node.place === undefined || node.isEdited;
  if (secrets.length) for (const node of nodes) if (node[4] && node[1] !== "text" && isFresh(node)) node[4] = withoutSecrets(node[4], secrets);
  nameLines(nodes);
  return nodes;
}

/** Shorter values would mask ordinary words and numbers. @param {TreeNode[]} nodes */
export function secretsIn(nodes) {
  return nodes.filter(({ secret }) => secret && secret.length > 3).map(({ secret }) => String(secret));
}

/** @param {Element} element @param {Inherited} outer */
function visit(element, outer) {
  const kept = earlierTree.length > 0 && unchangedPart(element, outer, gap);
  if (kept) {
    const start = kept.first?.place ?? 0;
    for (let at = start; at < start + kept.count; at++) tree.push(earlierTree[at]);
    gap = kept.gapAfter;
    return;
  }
  openPart(element, outer, gap, tree.length);
  readElement(element, outer);
  closePart(tree, gap);
}

/** @param {Element} element @param {Inherited} outer */
function readElement(element, outer) {
  const tag = element.localName;
  if (SKIPPED_TAGS.has(tag) || outer.nesting > DEEPEST) return;
  if (isEcho(element)) return lookedAt(document);
  if (earlierTree.length) forget(element);
  if (tag === "br") return void (gap |= BREAK);
  const style = getComputedStyle(element);
  const { display } = style;
  if (display !== "none") noteFloat(style);
  const hasBox = display !== "contents";
  const opacity = display === "none" ? 0 : outer.opacity * Number(style.opacity);
  // A transparent field over a styled box is how pages draw their own.
  const isOverlaid = outer.opacity >= FAINTEST && (tag === "input" || tag === "select");
  const hiddenCombobox = opacity < FAINTEST && display !== "none" && element.querySelector(":scope > input[role=combobox]");
  if (hiddenCombobox) return visit(hiddenCombobox, outer);
  if ((opacity < FAINTEST && !isOverlaid) || (hasBox && tag !== "input" && !element.checkVisibility())) return;

  const { position } = style;
  const isOutOfFlow = position === "absolute" || position === "fixed";
  if (isOutOfFlow && tag !== "input" && isClippedAway(style)) return;
  const isFixed = position === "fixed" && !(/** @type {HTMLElement} */ (element).offsetParent);
  const sight = isFixed ? viewportSight() : isOutOfFlow ? outer.positionedSight : outer.sight;
  const box = plainBox(element);
  placePart(box, style, display, position);
  const isVisible = style.visibility === "visible";
  const isInline = display === "inline" || !hasBox;
  const edge = isInline ? 0 : display.startsWith("inline") ? SPACED : BREAK;
  gap |= edge;

  const { depth, positionedSight, inControl } = outer;
  const className = classOf(element);
  if (isCurrent(element, className)) seen.current.add(element);
  const restless = restlessness(element);
  if (restless) lookedAt(document);
  const textFlags = outer.textFlags | restless | (seen.current.has(element) ? CURRENT : 0) | (isBreadcrumb(element, className) ? CRUMB : 0);
  const isListenedTo = outer.isListenedTo || (listening.click.has(element) && box.width < innerWidth * 0.9);
  const inner = { depth, nesting: outer.nesting + 1, sight, positionedSight, textFlags, opacity, cursor: style.cursor, isListenedTo, inControl };
  const isScroller = !isInline && style.overflow !== "visible" && clipsItself(element) && enterClip(element, box, style, inner);
  if (position !== "static" || (inner.sight !== sight && style.transform !== "none")) inner.positionedSight = inner.sight;

  const at = tree.length;
  const aria = playwright.getAriaRole(element) ?? "generic";
  // Whether it heads a row or a column depends on the other cells.
  if (tag === "th") lookedAt(element.parentElement?.childElementCount === 1 ? element.closest("table") : element.parentElement);
  const control = controlRole(element, aria);
  const isShownHere = isVisible && overlaps(box, sight.reach);
  const drawn = controlDrawnBy(element);
  if (drawn) {
    lookedAt(document);
    const role = playwright.getAriaRole(drawn) ?? "";
    if (isShownHere) addControl(drawn, controlRole(drawn, role), role, outer.depth, overlaps(box, sight.view) ? IN_VIEW : 0, box);
    return void (gap |= edge);
  }
  const repeats = !isInline && isRepeated(element, className);
  const invites = !control && isShownHere && !outer.inControl && invitation(element, style, outer, repeats);
  const isDrawn = element instanceof SVGElement && !outer.inControl && tag !== "svg";
  if (control) {
    const face = faceBox(element, box, style, sight.reach);
    if (face) addControl(element, control, aria, outer.depth, (overlaps(face, sight.view) ? IN_VIEW : 0) | (textFlags & (CURRENT | CRUMB)), face);
    // Its value can be a part of another's name.
    else if (element.matches(FIELDS)) lookedAt(document);
    inner.inControl ||= control !== "treeitem" && control !== "option";
  } else {
    const flags = (!isShownHere ? UNSEEN : overlaps(box, sight.view) ? IN_VIEW : 0) | (textFlags & CURRENT) | (outer.textFlags & CRUMB) | (isDrawn ? IN_DRAWING : 0);
    addPart(element, aria, { isInline: isInline && !invites && !(isDrawn && tag === "g"), isScroller, isShownHere, flags }, inner);
  }
  const node = tree.at(at);
  if (isDrawn && isVisible) noteLine(tree, element, style, outer.depth + Number(!!node), IN_DRAWING | IN_VIEW);
  if (node) {
    inner.depth++;
    node.box ??= box;
    if (repeats || (isInline && isRepeated(element, className))) node[3] |= REPEATED;
    if (isOutOfFlow || (repeats && isMoved(element, style))) node[3] |= PLACED;
    if (invites) seen.tops.set(element, box.top);
    if ((control || invites) && element.matches("[aria-haspopup]:not([aria-haspopup=false],[aria-haspopup=dialog])")) node[3] |= OPENS;
  }

  const shadow = shadowOf(element);
  if (shadow) enterShadow(shadow);
  else if (isShownHere && (tag.includes("-") || (!element.firstElementChild && !element.textContent?.trim()))) notePossibleHost(element, box);
  if (tag === "svg") readAsOne();
  const isOwnField = control === "input" && element instanceof HTMLElement && element.isContentEditable;
  if (!OPAQUE_TAGS.has(tag) && !isOwnField) visitChildren(element, shadow, isVisible ? style : undefined, box, inner);

  if (node && !(node[3] & CONTROL)) {
    if (tree.length > at + 1) node[3] &= ~UNSEEN;
    if (isDrawn && element instanceof SVGGElement) promoteShape(tree, at, element, box);
    if (invites && node[1] !== "alert" && !(node[3] & CONTROL)) promote(tree, at, element, box, invites);
    else if (isOutOfFlow && !outer.inControl) promoteBareMenu(tree, at, element);
    if (tree.length === at + 1 && isEmptyPart(node, element)) tree.pop();
  }
  gap |= edge;
}

/** The rules of a shadow root's own sheets are not followed, so nothing in it is kept. @param {ShadowRoot} shadow */
function enterShadow(shadow) {
  findSkins(shadow);
  observe(shadow);
  lookedAt(document);
  readAsOne();
}

/** The root's overflow, or else the body's, belongs to the viewport. @param {Element} element */
function clipsItself(element) {
  const root = document.documentElement;
  return element !== root && (element !== document.body || getComputedStyle(root).overflow !== "visible");
}

/** Narrows `inner.sight`, and tells whether the element scrolls. @param {Element} element @param {SizedBox} box @param {CSSStyleDeclaration} style @param {Inherited} inner */
function enterClip(element, box, style, inner) {
  inner.sight = clipSight(inner.sight, element, box, style);
  seen.scrolls.set(element, scrollState(element));
  return (scrolls(style.overflowY) || listening.wheel.has(element)) && element.scrollHeight > element.clientHeight + 24;
}

/** Whether a style draws one of a list elsewhere than its place in the DOM. @param {Element} element @param {CSSStyleDeclaration} style */
function isMoved(element, style) {
  const reverses = (/** @type {Element | null} */ list) => !!list && getComputedStyle(list).flexDirection === "column-reverse";
  return style.order !== "0" || (element.hasAttribute("style") && (style.transform !== "none" || style.gridRowStart !== "auto")) || (!element.previousElementSibling && reverses(element.parentElement));
}

/** A row's buttons often hide only their icons until the pointer is on the row. @param {Element} element @param {CSSStyleDeclaration} style */
function isBlankButton(element, style) {
  if (element.localName !== "button" || !element.firstElementChild || element.textContent?.trim() || [...element.children].some((icon) => icon.checkVisibility())) return false;
  return style.backgroundImage === "none" && alphaOf(style.backgroundColor) === 0 && getComputedStyle(element, "::before").content === "none";
}

/** The box by which a person sees a control, if there is one. @param {Element} element @param {SizedBox} box @param {CSSStyleDeclaration} style @param {Box} reach */
function faceBox(element, box, style, reach) {
  const isVisible = style.visibility === "visible" && !isBlankButton(element, style);
  if (isVisible && overlaps(box, reach) && !(element.localName === "input" && isClippedAway(style))) return box;
  // A link around floats has no size of its own, and the input of a custom select may have next to none.
  const parts = isVisible ? [...element.children, ...(element.matches("input[role=combobox]") ? shells(element) : [])] : [];
  const faces = [standIn(element), ...parts].map((face) => face?.getBoundingClientRect());
  return faces.find((face) => face && overlaps(face, reach));
}

/** @param {Element} element @param {string} role @param {string} aria @param {number} depth @param {number} placeFlags @param {SizedBox} box */
function addControl(element, role, aria, depth, placeFlags, box) {
  const given = ariaName(element);
  const { flags, name, details, secret } = describeControl(element, role, aria, given);
  seen.names.set(element, given);
  seen.tops.set(element, element.localName === "input" ? element.getBoundingClientRect().top : box.top);
  if (element.matches("input,select,textarea")) {
    seen.fields.set(element, fieldState(element));
    seen.texts.set(element, ownText(element));
  }
  /** @type {TreeNode} */
  const node = [depth, role, idOf(element), flags | placeFlags | gap, name];
  node.box = box;
  if (secret) node.secret = secret;
  const level = role === "treeitem" && Number(element.getAttribute("aria-level")) & 63;
  if (details || level) node.push(level ? { ...details, level } : details);
  tree.push(node);
  gap = 0;
}

/**
 * Adds a node for an element that gives the page its shape. Every block gets one, whatever it holds, so
 * that a control is equally deep in its row on each reading.
 * @param {Element} element @param {string} aria @param {{ isInline: boolean, isScroller: boolean, isShownHere: boolean, flags: number }} facts @param {Inherited} inner
 */
function addPart(element, aria, { isInline, isScroller, isShownHere, flags }, inner) {
  const tag = element.localName;
  const className = classOf(element);
  let role = aria === "presentation" || aria === "none" || aria === "document" ? "generic" : aria;
  if (looksLive(element, role, className)) inner.textFlags |= LIVE;
  if (tag === "pre") inner.textFlags |= CODE;
  if (tag === "label" && /** @type {HTMLLabelElement} */ (element).control) inner.textFlags |= LABEL;
  if (tag === "form") role = "form";
  else if (tag === "section" && role === "generic") role = "region";
  else if (tag === "iframe" || tag === "frame") role = isShownHere ? "iframe" : "generic";
  else if (role === "status" || (!inner.inControl && role !== "heading" && looksLikeAlert(element, className))) role = "alert";
  if (isInline && PHRASING_ROLES.has(role) && !pinned.has(element)) return;
  if (inner.nesting <= 2 && (element === document.body || element === document.documentElement)) {
    if (!pinned.has(element)) return;
    role = "main";
  }

  /** @type {TreeNode} */
  const node = [inner.depth, role, idOf(element), flags | (pinned.has(element) ? PINNED : 0)];
  if (role === "heading") node.push("", { level: Number(element.getAttribute("aria-level") ?? tag[1]) & 15 || 2 });
  else if (role === "iframe") node.push(limit(element.getAttribute("title") ?? element.getAttribute("name") ?? ""));
  else if (role === "img" && isShownHere) node.push(limit(element.getAttribute("alt") ?? ""));
  else if (role === "row" && element.hasAttribute("aria-level")) node.push("", { level: Number(element.getAttribute("aria-level")) & 63 });
  else if (NAMED_ROLES.test(role)) node.push(limit(ariaName(element)));
  else if (element instanceof HTMLTableCellElement && element.colSpan > 1) node.push("", { level: Math.min(element.colSpan, 50) });
  if (role === "img" && node[4]) seen.texts.set(element, ownText(element));
  if (role.endsWith("dialog") && element.matches(":modal,[aria-modal=true],[role=alertdialog]")) node[3] |= MODAL;
  if (isScroller && isShownHere && !inner.inControl && /^(generic|list|region|log|feed)$/.test(role)) {
    const given = element.getAttribute("aria-label");
    const name = given ?? fromIdentifier(element) ?? "";
    node.splice(1, 5, "scrollable", node[2], node[3] | CONTROL | (name && !given ? GUESSED : 0), limit(name));
  }
  tree.push(node);
}

/** An empty cell still keeps its column's place. @param {TreeNode} node @param {Element} element */
function isEmptyPart(node, element) {
  const matters = node[3] & CONTROL || /cell|header|iframe/.test(node[1]) || (node[1] === "img" && node[4]);
  return !matters && !pinned.has(element);
}

/** @param {Element} element @param {ShadowRoot | undefined} shadow @param {CSSStyleDeclaration | undefined} style none if its own text is hidden @param {SizedBox} box @param {Inherited} inner */
function visitChildren(element, shadow, style, box, inner) {
  const tag = element.localName;
  const slotted = tag === "slot" && element instanceof HTMLSlotElement ? element.assignedNodes() : undefined;
  const assigned = slotted?.length ? slotted : undefined;
  const hidesText = tag === "details" && !element.hasAttribute("open");
  /** Adjacent text nodes are one text: frameworks split "Record 2" in two. @type {Text[]} */
  const run = [];
  /** @type {Node | null} */
  let child = assigned ? assigned[0] : (shadow ?? element).firstChild;
  for (let index = 1; child; child = assigned ? assigned[index++] : child.nextSibling) {
    const type = child.nodeType;
    if (type === TEXT_NODE && !hidesText) run.push(/** @type {Text} */ (child));
    if (type !== ELEMENT_NODE) continue;
    if (run.length && style) addText(run.splice(0), element, style, box, inner);
    visit(/** @type {Element} */ (child), inner);
  }
  if (run.length && style) addText(run, element, style, box, inner);
}

/** @param {Text[]} run @param {Element} element @param {CSSStyleDeclaration} style @param {SizedBox} box @param {Inherited} inner */
function addText(run, element, style, box, inner) {
  const raw = run.length === 1 ? run[0].data : run.map((node) => node.data).join("");
  const keepsLines = inner.textFlags & CODE;
  if (!/\S/.test(raw)) return void (gap |= keepsLines && raw.includes("\n") ? BREAK : SPACED);
  if (!isLegible(element, style)) return;
  const { reach, view } = inner.sight;
  const owner = run[0].parentElement ?? element;
  seen.tops.set(element, box.top);
  const isAmongLines = element.childElementCount > 1 && box.height > 30;
  // The element's box serves for its text, unless that is one of several lines, or may have been pushed or clipped out of it.
  if (isAmongLines || !overlaps(box, reach) || !encloses(reach, box) || box.height > 400 || style.textIndent !== "0px") {
    // Offsets within the text, since one before a node takes counting all its siblings.
    textRange.setStart(run[0], 0);
    textRange.setEnd(run[run.length - 1], run[run.length - 1].length);
    box = plainBox(textRange);
    noteBottom(box);
    if (!overlaps(box, reach)) return;
  }
  const flags = inner.textFlags | (overlaps(box, view) ? IN_VIEW : 0) | (Number(style.fontWeight) >= 600 ? STRONG : 0) | (element instanceof SVGElement ? IN_DRAWING : 0);
  if (!seen.texts.has(owner)) seen.texts.set(owner, ownText(owner));
  for (const [index, line] of (keepsLines ? raw.split("\n") : [raw]).entries()) {
    if (index) gap |= BREAK;
    for (const part of sentences(line)) {
      if (/^\s/.test(part)) gap |= SPACED;
      if (!/\S/.test(part)) continue;
      /** @type {TreeNode} */
      const node = [inner.depth, "text", idOf(owner), flags | gap, (keepsLines ? part : part.trim()).toWellFormed()];
      node.box = box;
      tree.push(node);
      gap = /\s$/.test(part) ? SPACED : 0;
    }
  }
}

/** Long text in parts that each fit a line of a snapshot, cut after a sentence or word where it can be. @param {string} text */
function sentences(text) {
  if (text.length <= 150) return [text];
  const most = /[\u2e80-\uffff]/.test(text) ? 150 : 390;
  return text.match(new RegExp(`.{1,${most}}$|.{${most / 3},${most}}(?:[.!?]\\s|[。！？；])|.{${most / 3},${most}}\\s|.{1,${most}}`, "gsu")) ?? [];
}
