// Elements that are controls only by a listener or a pointer cursor.

import { limit, states } from "./controls.ts";
import { FIELDS, classOf, elementOf, lineage, squeeze } from "../dom/elements.ts";
import { handleName } from "./drawings.ts";
import { BREAK, CONTROL, GUESSED, IN_DRAWING, REPEATED, SPACED } from "../dom/flags.ts";
import { guessName } from "./names.ts";
import { listening } from "../dom/hints.ts";

/** A listener on more text than this serves the things inside. */
const LONGEST_CAPTION = 200;
const KEPT_ROLES = new Set(["row", "cell", "gridcell", "columnheader", "rowheader"]);
const INVITING_CURSORS = new Set(["pointer", "grab", "move"]);

/** How an element asks for clicks: `plainly`, so that a person can see it, or only by a `listener`. */
export function invitation(
  element: Element,
  style: CSSStyleDeclaration,
  outer: { cursor: string; isListenedTo: boolean },
  repeats: boolean,
): "plainly" | "listener" | false {
  const { cursor } = style;
  const hasCursor = INVITING_CURSORS.has(cursor);
  // The rows of a file list can be selected, but their text cannot.
  const isSelectable =
    repeats &&
    (element.hasAttribute("aria-selected") ||
      element.matches("[role=treegrid] :is(tr,[role=row])[aria-level]") ||
      (outer.isListenedTo && element.matches("li,tr,[role=row]") && style.userSelect === "none"));
  const isPlain =
    (hasCursor && cursor !== outer.cursor) || isSelectable || element.getAttribute("draggable") === "true";
  if (!isPlain && !listening.click.has(element)) return false;
  if (element.closest("label")?.control || element === document.body || element === document.documentElement)
    return false;
  return isPlain || hasCursor ? "plainly" : "listener";
}

/** Makes a control of `nodes[at]` if what it holds agrees. Its descendants are the rest of `nodes`. */
export function promote(
  nodes: TreeNode[],
  at: number,
  element: Element,
  box: SizedBox,
  invites: "plainly" | "listener",
) {
  if (nodes.length - at > 200) return;
  // A listener on a whole table serves its rows.
  if (element.querySelector("tr + tr")) return;
  const hasPointer = invites === "plainly";
  const { text, controls } = contentOf(nodes, at, nodes.length);
  // The thumb of a drawn scrollbar.
  if (!text && box.width < 12 && box.height > box.width * 2) return;
  const isBackdrop = box.width * box.height > innerWidth * innerHeight * 0.6;
  if (controls.length) {
    const isWidgetShell = controls.some((node) => /^(input|combobox|select|file)$/.test(node[1]));
    const isRow = nodes[at][3] & REPEATED || /^(row|listitem|article)$/.test(nodes[at][1]);
    if (hasPointer && isRow && text && !isWidgetShell) makeControl(nodes[at], element, text);
  } else if (hasPointer || !promoteItems(nodes, at)) {
    const isPlausible =
      hasPointer ||
      (text
        ? text.length <= LONGEST_CAPTION
        : box.width < 120 || element.localName === "canvas" || element instanceof SVGGeometryElement);
    if (isPlausible && !isBackdrop) makeControl(nodes[at], element, text);
  }
}

/** The items of a menu that shows on hover may have no role, cursor or listener of their own. */
export function promoteBareMenu(nodes: TreeNode[], at: number, popup: Element) {
  const size = nodes.length - at;
  if (size < 5 || size > 200 || !/^(generic|list|menu)$/.test(nodes[at][1])) return;
  const holder = popup.parentElement;
  const isMenu =
    /menu|dropdown/.test(classOf(popup)) || (!!holder && holder.clientHeight < 80 && holder.matches(":hover"));
  if (!isMenu || nodes.slice(at).some((node) => node[3] & CONTROL)) return;
  if (!promoteItems(nodes, at)) promoteItems(nodes, at + 1);
}

/** One listener on a list serves each of its items. */
function promoteItems(nodes: TreeNode[], at: number) {
  const starts = [];
  for (let child = at + 1; child < nodes.length; child++) if (nodes[child][0] === nodes[at][0] + 1) starts.push(child);
  const isItem = (start: number) => nodes[start][3] & REPEATED && nodes[start][1] !== "paragraph";
  if (starts.length < 2 || !starts.every(isItem) || (nodes[at][3] & REPEATED && nodes[at][1] !== "list")) return false;
  for (const [index, start] of starts.entries()) {
    const { text } = contentOf(nodes, start, starts[index + 1] ?? nodes.length);
    const element = elementOf(nodes[start][2]);
    if (!element || text.length > LONGEST_CAPTION) continue;
    makeControl(nodes[start], element, text);
  }
  return true;
}

/** The controls below `nodes[at]`, and the text that is in none of them. */
function contentOf(nodes: TreeNode[], at: number, end: number) {
  const controls: TreeNode[] = [];
  let text = "";
  let controlDepth = Infinity;
  for (const node of nodes.slice(at + 1, end)) {
    if (node[0] > controlDepth) continue;
    controlDepth = node[3] & CONTROL ? node[0] : Infinity;
    if (node[3] & CONTROL) controls.push(node);
    else if (node[1] === "text") text += (node[3] & (SPACED | BREAK) ? " " : "") + node[4];
  }
  return { text: text.replace(/\p{Co}/gu, "").trim(), controls };
}

function makeControl(node: TreeNode, element: Element, text: string) {
  // A sortable column's label tells what the next click will do, and so changes with each.
  const given =
    (node[1] === "columnheader" && text) || element.getAttribute("aria-label") || text || element.getAttribute("alt");
  const name =
    given ||
    (node[3] & IN_DRAWING
      ? squeeze(element.querySelector("title")?.textContent) || handleName(element)
      : guessName(element, false));
  if (!given && isPartOfField(element, name)) return;
  if (!KEPT_ROLES.has(node[1])) {
    node[5] = { ...node[5], aria: node[1] };
    node[1] = "clickable";
  } else if (!given) {
    return;
  }
  node[3] |= CONTROL | states(element, "clickable") | (name && !given ? GUESSED : 0);
  node[4] = limit(name);
}

/** The arrow of a select or the knob of a switch does what its field does. */
function isPartOfField(element: Element, name: string) {
  const isWidget = (box: Element) => {
    return box.clientHeight < 64 && box.querySelectorAll(FIELDS).length === 1;
  };
  return (
    /^$|select|input|switch|picker|check(box|ed)|radio|suffix|prefix|caret|^(arrow|chevron|angle) (up|down)$/.test(
      name,
    ) && lineage(element).slice(1, 5).some(isWidget)
  );
}
