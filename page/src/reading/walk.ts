// The walk that turns a document into the flat tree that `snapshots` takes.
//
// Roles and names come from Playwright's ARIA engine. Its own walk is not used here: it names every
// cell and row, which is most of its time, and it knows nothing of sight, listeners or closed roots.

import { invitation, promote, promoteBareMenu } from "./clickable.ts";
import { ariaName, controlRole, describeControl, limit, standIn } from "./controls.ts";
import { classOf, idOf, shadowOf } from "../dom/elements.ts";
import { hasCue } from "../dom/cues.ts";
import { cut, forgetCuts, wasPassedOver } from "../dom/long-lists.ts";
import { nameLines, noteLine, promoteShape } from "./drawings.ts";
import {
  BREAK,
  CODE,
  CONTROL,
  CRUMB,
  CURRENT,
  GUESSED,
  IN_DRAWING,
  IN_VIEW,
  INVALID,
  LABEL,
  LIVE,
  MODAL,
  OPENS,
  PINNED,
  PLACED,
  REPEATED,
  SPACED,
  STRONG,
  UNSEEN,
} from "../dom/flags.ts";
import { fromIdentifier } from "./names.ts";
import {
  isBreadcrumb,
  isCurrent,
  isRepeated,
  listening,
  looksLikeAlert,
  looksLikeFailure,
  looksLive,
  notePossibleHost,
  pinned,
} from "../dom/hints.ts";
import { restlessness, writesOf } from "../dom/ticking.ts";
import {
  addDetails,
  mergeWithOwnLink,
  noteCell,
  noteIds,
  noteRowCount,
  noteUndrawnLength,
  stampOf,
} from "./records.ts";
import { withoutSecrets } from "./secrets.ts";
import { shells } from "./wrappers.ts";
import { controlDrawnBy, findSkins, isEcho } from "./widgets.ts";
import {
  FAINTEST,
  alphaOf,
  clipSight,
  documentSight,
  encloses,
  isClippedAway,
  isLegible,
  overlaps,
  plainBox,
  scrolls,
  viewportSight,
  type Sight,
} from "../dom/visibility.ts";
import { fieldState, observe, ownText, scrollState, seen } from "../dom/changes.ts";

const SKIPPED_TAGS = new Set([
  "head",
  "script",
  "style",
  "noscript",
  "template",
  "defs",
  "title",
  "desc",
  "eref-overlay",
]);
/** What these hold is drawn by the browser, or not at all. */
const OPAQUE_TAGS = new Set(["input", "select", "textarea", "iframe", "frame", "video", "audio", "object", "img"]);
const NAMED_ROLES =
  /^(dialog|alertdialog|form|region|navigation|complementary|search|group|radiogroup|tabpanel|listbox|menu|menubar|tree|treegrid|table|grid)$/;
/** Roles of running text, which need no node of their own. */
const PHRASING_ROLES = new Set([
  "generic",
  "strong",
  "emphasis",
  "code",
  "mark",
  "time",
  "subscript",
  "superscript",
  "insertion",
  "deletion",
]);
const LIST_ROLES = new Set(["table", "grid", "treegrid", "list", "listbox", "tree", "feed"]);
const CELL_ROLES = new Set(["cell", "gridcell", "columnheader", "rowheader"]);
/** Far past any real page, and short of the stack's end. */
const DEEPEST = 1500;
const { ELEMENT_NODE, TEXT_NODE } = Node;

/** What an element hands down to its children. */
export interface Inherited {
  depth: number;
  nesting: number;
  sight: Sight;
  /** What clips an absolutely positioned descendant. */
  positionedSight: Sight;
  textFlags: number;
  opacity: number;
  cursor: string;
  /** The colour of the nearest background. */
  paper: string;
  isStruck: boolean;
  stamp: string;
  /** A listener on a small box around it may serve it. */
  isListenedTo: boolean;
  inControl: boolean;
}

let tree: TreeNode[] = [];
/** The white space or block boundary that the next text or control follows. */
let gap = 0;
const textRange = document.createRange();

export function walk() {
  const root = document.documentElement;
  [tree, gap] = [[[0, "document", 0, 0]], BREAK];
  forgetCuts();
  playwright.beginAriaCaches();
  try {
    findSkins(document);
    const sight = root && documentSight();
    const outer = {
      depth: 1,
      nesting: 0,
      sight,
      positionedSight: sight,
      textFlags: 0,
      opacity: 1,
      cursor: "auto",
      paper: "rgb(255, 255, 255)",
      isStruck: false,
      stamp: "",
      isListenedTo: false,
      inControl: false,
    };
    if (root) visit(root, outer);
  } finally {
    playwright.endAriaCaches();
  }
  const nodes = tree;
  tree = [];
  const secrets = secretsIn(nodes);
  if (secrets.length)
    for (const node of nodes) if (node[4] && node[1] !== "text") node[4] = withoutSecrets(node[4], secrets);
  nameLines(nodes);
  return nodes;
}

/** Shorter values would mask ordinary words and numbers. */
function secretsIn(nodes: TreeNode[]) {
  return nodes.filter(({ secret }) => secret && secret.length > 3).map(({ secret }) => String(secret));
}

function visit(element: Element, outer: Inherited): void {
  const tag = element.localName;
  if (SKIPPED_TAGS.has(tag) || outer.nesting > DEEPEST || isEcho(element)) return;
  if (tag === "br") return void (gap |= BREAK);
  const style = getComputedStyle(element);
  const { display } = style;
  const hasBox = display !== "contents";
  const opacity = display === "none" ? 0 : outer.opacity * Number(style.opacity);
  // A transparent field over a styled box is how pages draw their own.
  const isOverlaid = outer.opacity >= FAINTEST && (tag === "input" || tag === "select");
  const hiddenCombobox =
    opacity < FAINTEST && display !== "none" && element.querySelector(":scope > input[role=combobox]");
  if (hiddenCombobox) return visit(hiddenCombobox, outer);
  if ((opacity < FAINTEST && !isOverlaid) || (hasBox && tag !== "input" && !element.checkVisibility())) return;

  const { position } = style;
  const isOutOfFlow = position === "absolute" || position === "fixed";
  if (isOutOfFlow && tag !== "input" && isClippedAway(style)) return;
  const isFixed = position === "fixed" && !(element as HTMLElement).offsetParent;
  const sight = isFixed ? viewportSight() : isOutOfFlow ? outer.positionedSight : outer.sight;
  const box = plainBox(element);
  const isVisible = style.visibility === "visible";
  const isInline = display === "inline" || !hasBox;
  const edge = isInline ? 0 : display.startsWith("inline") ? SPACED : BREAK;
  gap |= edge;

  const { depth, positionedSight, inControl } = outer;
  const className = classOf(element);
  if (isCurrent(element, className)) seen.current.add(element);
  const aria = playwright.getAriaRole(element) ?? "generic";
  const textFlags =
    outer.textFlags |
    restlessness(element, aria) |
    (seen.current.has(element) ? CURRENT : 0) |
    (isBreadcrumb(element, className) ? CRUMB : 0);
  const isListenedTo = outer.isListenedTo || (listening.click.has(element) && box.width < innerWidth * 0.9);
  const { backgroundColor } = style;
  const inner = {
    paper: backgroundColor === "rgba(0, 0, 0, 0)" ? outer.paper : backgroundColor,
    isStruck: outer.isStruck || style.textDecorationLine.includes("line-through"),
    stamp: outer.stamp || stampOf(element),
    depth,
    nesting: outer.nesting + 1,
    sight,
    positionedSight,
    textFlags,
    opacity,
    cursor: style.cursor,
    isListenedTo,
    inControl,
  };
  const clips = !isInline && style.overflow !== "visible" && clipsItself(element);
  const isScroller = clips && enterClip(element, box, style, inner);
  const turns = clips && isWheel(element) && overlaps(box, sight.reach);
  if (turns) inner.sight = { ...inner.sight, reach: { ...inner.sight.reach, top: -Infinity, bottom: Infinity } };
  if (position !== "static" || (inner.sight !== sight && style.transform !== "none"))
    inner.positionedSight = inner.sight;

  const at = tree.length;
  const control = controlRole(element, aria);
  const isShownHere = isVisible && overlaps(box, sight.reach);
  const drawn = controlDrawnBy(element);
  if (drawn) {
    const role = playwright.getAriaRole(drawn) ?? "";
    if (isShownHere)
      addControl(drawn, controlRole(drawn, role), role, outer.depth, overlaps(box, sight.view) ? IN_VIEW : 0, box);
    return void (gap |= edge);
  }
  const repeats = !isInline && isRepeated(element, className);
  const invites = !control && isShownHere && !outer.inControl && invitation(element, style, outer, repeats);
  const isDrawn = element instanceof SVGElement && !outer.inControl && tag !== "svg";
  if (control) {
    const face = faceBox(element, box, style, sight.reach);
    if (face)
      addControl(
        element,
        control,
        aria,
        outer.depth,
        (overlaps(face, sight.view) ? IN_VIEW : 0) | (textFlags & (CURRENT | CRUMB)),
        face,
      );
    inner.inControl ||= control !== "treeitem" && control !== "option";
  } else {
    const flags =
      (!isShownHere ? UNSEEN : overlaps(box, sight.view) ? IN_VIEW : 0) |
      (textFlags & CURRENT) |
      (outer.textFlags & CRUMB) |
      (isDrawn ? IN_DRAWING : 0);
    addPart(
      element,
      aria,
      { isInline: isInline && !invites && !(isDrawn && tag === "g"), isScroller, isShownHere, flags },
      inner,
    );
  }
  const node = tree.at(at);
  if (node) noteIds(node, element, repeats || aria === "row" || aria === "listitem");
  if (isDrawn && isVisible) noteLine(tree, element, style, outer.depth + Number(!!node), IN_DRAWING | IN_VIEW);
  if (node) {
    inner.depth++;
    node.box ??= box;
    if (repeats || (isInline && isRepeated(element, className))) node[3] |= REPEATED;
    if (isOutOfFlow || (repeats && isMoved(element, style))) node[3] |= PLACED;
    if (invites) seen.tops.set(element, box.top);
    if ((control || invites) && element.matches("[aria-haspopup]:not([aria-haspopup=false],[aria-haspopup=dialog])"))
      node[3] |= OPENS;
  }

  const shadow = shadowOf(element);
  if (shadow) enterShadow(shadow);
  else if (isShownHere && (tag.includes("-") || (!element.firstElementChild && !element.textContent?.trim())))
    notePossibleHost(element, box);
  const isOwnField = control === "input" && element instanceof HTMLElement && element.isContentEditable;
  if (!OPAQUE_TAGS.has(tag) && !isOwnField) visitChildren(element, shadow, isVisible ? style : undefined, box, inner);
  // An editor's text is its value. Only the parts of it that a selector has picked get nodes.
  if (isOwnField) for (const part of outermostPinned(element)) visit(part, inner);
  if (node && (turns || tag === "tfoot")) addDetails(node, { kind: turns ? "wheel" : "foot" });
  if (node && CELL_ROLES.has(aria)) noteCell(node, element);
  if (node && LIST_ROLES.has(aria)) noteRowCount(node, element);
  if (node && isScroller && !node[5]?.partial) noteUndrawnLength(node, element, tree.slice(at + 1));
  if (node && (control === "treeitem" || control === "menuitem" || control === "tab")) mergeWithOwnLink(tree, at);

  if (node && !(node[3] & CONTROL)) {
    if (tree.length > at + 1) node[3] &= ~UNSEEN;
    if (isDrawn && element instanceof SVGGElement) promoteShape(tree, at, element, box);
    if (invites && node[1] !== "alert" && !(node[3] & CONTROL)) promote(tree, at, element, box, invites);
    else if (isOutOfFlow && !outer.inControl) promoteBareMenu(tree, at, element);
    if (tree.length === at + 1 && isEmptyPart(node, element)) tree.pop();
  }
  gap |= edge;
}

function outermostPinned(element: Element): Element[] {
  return [...element.children].flatMap((child) => (pinned.has(child) ? child : outermostPinned(child)));
}

function enterShadow(shadow: ShadowRoot) {
  findSkins(shadow);
  observe(shadow);
}

/** The root's overflow, or else the body's, belongs to the viewport. */
function clipsItself(element: Element) {
  const root = document.documentElement;
  return element !== root && (element !== document.body || getComputedStyle(root).overflow !== "visible");
}

/** Narrows `inner.sight`, and tells whether the element scrolls. */
function enterClip(element: Element, box: SizedBox, style: CSSStyleDeclaration, inner: Inherited) {
  inner.sight = clipSight(inner.sight, element, box, style);
  seen.scrolls.set(element, scrollState(element));
  return (scrolls(style.overflowY) || listening.wheel.has(element)) && element.scrollHeight > element.clientHeight + 24;
}

/** The window of a picker's column, behind which its rows slide. */
function isWheel(frame: Element) {
  const list = frame.firstElementChild;
  const row = list?.getAttribute("style")?.includes("translate") && list.firstElementChild;
  return (
    !!row &&
    (hasCue(frame, "wheel") || hasCue(list, "wheel")) &&
    frame.clientHeight > plainBox(row).height * 2.5 &&
    !frame.querySelector("table,[role=grid]")
  );
}

/** Whether a style draws one of a list elsewhere than its place in the DOM. */
function isMoved(element: Element, style: CSSStyleDeclaration) {
  const reverses = (list: Element | null) => !!list && getComputedStyle(list).flexDirection === "column-reverse";
  return (
    style.order !== "0" ||
    (element.hasAttribute("style") && (style.transform !== "none" || style.gridRowStart !== "auto")) ||
    (!element.previousElementSibling && reverses(element.parentElement))
  );
}

/** A row's buttons often hide only their icons until the pointer is on the row. */
function isBlankButton(element: Element, style: CSSStyleDeclaration) {
  if (
    element.localName !== "button" ||
    !element.firstElementChild ||
    element.textContent?.trim() ||
    [...element.children].some((icon) => icon.checkVisibility())
  )
    return false;
  return (
    style.backgroundImage === "none" &&
    alphaOf(style.backgroundColor) === 0 &&
    getComputedStyle(element, "::before").content === "none"
  );
}

/** The box by which a person sees a control, if there is one. */
function faceBox(element: Element, box: SizedBox, style: CSSStyleDeclaration, reach: Box) {
  const isVisible = style.visibility === "visible" && !isBlankButton(element, style);
  if (isVisible && overlaps(box, reach) && !(element.localName === "input" && isClippedAway(style))) return box;
  // A link around floats has no size of its own, and the input of a custom select may have next to none.
  const parts = isVisible
    ? [...element.children, ...(element.matches("input[role=combobox]") ? shells(element) : [])]
    : [];
  const faces = [standIn(element), ...parts].map((face) => face?.getBoundingClientRect());
  return faces.find((face) => face && overlaps(face, reach));
}

function addControl(element: Element, role: string, aria: string, depth: number, placeFlags: number, box: SizedBox) {
  const given = ariaName(element);
  const { flags, name, details, secret } = describeControl(element, role, aria, given);
  seen.names.set(element, given);
  seen.tops.set(element, element.localName === "input" ? element.getBoundingClientRect().top : box.top);
  if (element.matches("input,select,textarea")) {
    seen.fields.set(element, fieldState(element));
    seen.texts.set(element, ownText(element));
  }
  const node: TreeNode = [depth, role, idOf(element), flags | placeFlags | gap, name];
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
 */
function addPart(
  element: Element,
  aria: string,
  {
    isInline,
    isScroller,
    isShownHere,
    flags,
  }: { isInline: boolean; isScroller: boolean; isShownHere: boolean; flags: number },
  inner: Inherited,
) {
  const tag = element.localName;
  const className = classOf(element);
  let role = aria === "presentation" || aria === "none" || aria === "document" ? "generic" : aria;
  if (looksLive(element, role, className)) inner.textFlags |= LIVE;
  if (tag === "pre") inner.textFlags |= CODE;
  if (tag === "label" && (element as HTMLLabelElement).control) inner.textFlags |= LABEL;
  if (tag === "form") role = "form";
  else if (tag === "section" && role === "generic") role = "region";
  else if (tag === "iframe" || tag === "frame") role = isShownHere ? "iframe" : "generic";
  else if (role === "status" || (!inner.inControl && role !== "heading" && looksLikeAlert(element, className)))
    role = "alert";
  if (isInline && PHRASING_ROLES.has(role) && !pinned.has(element)) return;
  if (inner.nesting <= 2 && (element === document.body || element === document.documentElement)) {
    if (!pinned.has(element)) return;
    role = "main";
  }

  const node: TreeNode = [inner.depth, role, idOf(element), flags | (pinned.has(element) ? PINNED : 0)];
  if (role === "heading") node.push("", { level: Number(element.getAttribute("aria-level") ?? tag[1]) & 15 || 2 });
  else if (role === "iframe") node.push(limit(element.getAttribute("title") ?? element.getAttribute("name") ?? ""));
  else if (role === "img" && isShownHere) node.push(limit(element.getAttribute("alt") ?? ""));
  else if (role === "row" && element.hasAttribute("aria-level"))
    node.push("", { level: Number(element.getAttribute("aria-level")) & 63 });
  else if (NAMED_ROLES.test(role)) node.push(limit(ariaName(element)));
  if (role === "alert" && looksLikeFailure(element)) node[3] |= INVALID;
  if (role === "img" && node[4]) seen.texts.set(element, ownText(element));
  if (role.endsWith("dialog") && element.matches(":modal,[aria-modal=true],[role=alertdialog]")) node[3] |= MODAL;
  if (isScroller && isShownHere && !inner.inControl && /^(generic|list|region|log|feed)$/.test(role)) {
    const given = element.getAttribute("aria-label");
    const name = given ?? fromIdentifier(element) ?? "";
    node.splice(1, 5, "scrollable", node[2], node[3] | CONTROL | (name && !given ? GUESSED : 0), limit(name));
  }
  tree.push(node);
}

/** An empty cell still keeps its column's place. */
function isEmptyPart(node: TreeNode, element: Element) {
  const matters = node[3] & CONTROL || /cell|header|iframe/.test(node[1]) || (node[1] === "img" && node[4]);
  return !matters && !pinned.has(element);
}

/** @param style none if its own text is hidden */
function visitChildren(
  element: Element,
  shadow: ShadowRoot | undefined,
  style: CSSStyleDeclaration | undefined,
  box: SizedBox,
  inner: Inherited,
) {
  const tag = element.localName;
  const slotted = tag === "slot" && element instanceof HTMLSlotElement ? element.assignedNodes() : undefined;
  const assigned = slotted?.length ? slotted : undefined;
  const hidesText = tag === "details" && !element.hasAttribute("open");
  /** Adjacent text nodes are one text: frameworks split "Record 2" in two. */
  const run: Text[] = [];
  const unread = assigned || shadow ? undefined : cut(element);
  let skipped = 0;
  let child: Node | null = assigned ? assigned[0] : (shadow ?? element).firstChild;
  for (let index = 1; child; child = assigned ? assigned[index++] : child.nextSibling) {
    const type = child.nodeType;
    if (type === TEXT_NODE && !hidesText) run.push(child as Text);
    if (type !== ELEMENT_NODE) continue;
    if (unread?.has(child as Element)) {
      skipped++;
      run.length = 0;
      continue;
    }
    if (run.length && style) addText(run.splice(0), element, style, box, inner);
    const at = tree.length;
    visit(child as Element, inner);
    if (!tree[at]) continue;
    if (skipped) addDetails(tree[at], { unread: skipped });
    if (wasPassedOver(child as Element)) addDetails(tree[at], { late: true });
    skipped = 0;
  }
  if (run.length && style) addText(run, element, style, box, inner);
}

function addText(run: Text[], element: Element, style: CSSStyleDeclaration, box: SizedBox, inner: Inherited) {
  const raw = run.length === 1 ? run[0].data : run.map((node) => node.data).join("");
  const keepsLines = inner.textFlags & CODE;
  if (!/\S/.test(raw)) return void (gap |= keepsLines && raw.includes("\n") ? BREAK : SPACED);
  if (!isLegible(element, style, inner.paper)) return;
  const { reach, view } = inner.sight;
  const owner = run[0].parentElement ?? element;
  seen.tops.set(element, box.top);
  // Counting the children, for each text between them, would take a long list of links a time that grows as its square.
  const isAmongLines = box.height > 30 && element.firstElementChild !== element.lastElementChild;
  // The element's box serves for its text, unless that is one of several lines, or may have been pushed or clipped out of it.
  if (
    isAmongLines ||
    !overlaps(box, reach) ||
    !encloses(reach, box) ||
    box.height > 400 ||
    style.textIndent !== "0px"
  ) {
    // Offsets within the text, since one before a node takes counting all its siblings.
    textRange.selectNodeContents(run[0]);
    if (run.length > 1) textRange.setEnd(run[run.length - 1], run[run.length - 1].length);
    box = plainBox(textRange);
    if (!overlaps(box, reach)) return;
  }
  const flags =
    inner.textFlags |
    (overlaps(box, view) ? IN_VIEW : 0) |
    (Number(style.fontWeight) >= 600 ? STRONG : 0) |
    (element instanceof SVGElement ? IN_DRAWING : 0);
  const { isStruck: struck, stamp } = inner;
  const writes = writesOf(owner);
  const details = (struck || stamp || writes) && { struck, stamp, writes };
  if (!seen.texts.has(owner)) seen.texts.set(owner, ownText(owner));
  for (const [index, line] of (keepsLines ? raw.split("\n") : [raw]).entries()) {
    if (index) gap |= BREAK;
    for (const part of sentences(line)) {
      if (/^\s/.test(part)) gap |= SPACED;
      if (!/\S/.test(part)) continue;
      const node: TreeNode = [
        inner.depth,
        "text",
        idOf(owner),
        flags | gap,
        (keepsLines ? part : part.trim()).toWellFormed(),
      ];
      node.box = box;
      if (details) addDetails(node, details);
      tree.push(node);
      gap = /\s$/.test(part) ? SPACED : 0;
    }
  }
}

/** Long text in parts that each fit a line of a snapshot, cut after a sentence or word where it can be. */
function sentences(text: string) {
  if (text.length <= 150) return [text];
  const most = /[\u2e80-\uffff]/.test(text) ? 150 : 390;
  return (
    text.match(
      new RegExp(
        `.{1,${most}}$|.{${most / 3},${most}}(?:[.!?]\\s|[。！？；])|.{${most / 3},${most}}\\s|.{1,${most}}`,
        "gsu",
      ),
    ) ?? []
  );
}
