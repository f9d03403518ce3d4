// The rows of an open list, menu, tree or wheel, and which of them a value names.

import { ariaName, isDisabled } from "../reading/controls.ts";
import { lineage, squeeze } from "../dom/elements.ts";
import { hasClassWord } from "../reading/wrappers.ts";
import { plainBox } from "../dom/visibility.ts";
import { isOnShow } from "./popups.ts";

const OPTION_ROLES = "[role=option],[role^=menuitem],[role=treeitem],[role=radio]";
const ROW_TAGS = "li,dd,td,label,button,a,[role=button],[role=gridcell],[role=tab]";

export interface Row {
  element: Element;
  /** What holds its first text. */
  caption: Element;
  texts: string[];
  label: string;
}

function rowAround(part: Element, layer: Element) {
  const line = lineage(part);
  const within = line.slice(0, line.indexOf(layer) + 1);
  const pointsAt = (box: Element | undefined) => !!box && /pointer|not-allowed/.test(getComputedStyle(box).cursor);
  const isOneOfMany = (box: Element) =>
    pointsAt(box) && (box === layer || !pointsAt(box.parentElement ?? undefined) || hasClassWord(box, /^item$/));
  return (
    within.find((box) => box.matches(OPTION_ROLES)) ??
    within.find((box) => box.matches(ROW_TAGS)) ??
    within.find(isOneOfMany) ??
    part
  );
}

/** Each row by the text that a person reads on it, which leaves out the names of its icons. */
export function rowsIn(layers: Element[]) {
  const rows: Map<Element, Row> = new Map();
  for (const layer of layers) {
    const walker = document.createTreeWalker(layer, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const [caption, text] = [
        walker.currentNode.parentElement,
        (walker.currentNode.nodeValue ?? "").replace(/\p{Co}/gu, ""),
      ];
      if (!caption || !text.trim() || !isOnShow(caption) || caption.closest("[role=tabpanel][aria-hidden=true]"))
        continue;
      const element = rowAround(caption, layer);
      const row = rows.get(element) ?? { element, caption, texts: [], label: "" };
      rows.set(element, row);
      row.texts.push(text);
    }
    for (const element of layer.querySelectorAll(OPTION_ROLES)) {
      const name = !element.textContent?.trim() && isOnShow(element) && ariaName(element);
      if (name) rows.set(element, { element, caption: element, texts: [name], label: "" });
    }
  }
  const all = [...rows.values()].filter(({ element }) => isOnShow(element));
  for (const row of all) row.label = squeeze(row.texts.join(" "));
  const kinds = [
    (row: Row) => row.element.matches(OPTION_ROLES),
    (row: Row) => row.element.matches(ROW_TAGS) || /pointer|not-allowed/.test(getComputedStyle(row.element).cursor),
  ];
  return kinds.map((isKind) => all.filter(isKind)).find((kind) => kind.length) ?? all;
}

/** Without case, spacing and Unicode width. */
export function loosely(text: string) {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

/** The rows that `value` names: exactly, else loosely, else by their first line, ARIA's name or their picture's. Never by a part of a word. */
export function rowsNamed(rows: Row[], value: string) {
  const figure = (text: string) => Number(/^(\d+)\s*[年月日号时時分秒点]?$/.exec(text.trim())?.[1]);
  // A search may mark the first letters of a label, which makes them a text of their own.
  const hasFirstLine = ({ texts, caption }: Row) =>
    texts.length > 1 &&
    !caption.matches("b,em,mark,[class*=highlight]") &&
    (getComputedStyle(caption).display !== "inline" || caption.nextSibling instanceof Element);
  const pictures = ({ element }: Row) =>
    [...element.querySelectorAll("img")].flatMap((picture) => [picture.alt, picture.title]);
  const tests: ((row: Row) => boolean)[] = [
    (row) => row.label === value || squeeze(row.texts.join("")) === value,
    (row) => loosely(row.label) === loosely(value),
    (row) => value.endsWith("…") && row.label.startsWith(value.slice(0, -1)),
    (row) => figure(row.label) === figure(value),
    (row) => hasFirstLine(row) && row.caption.textContent === row.texts[0] && loosely(row.texts[0]) === loosely(value),
    (row) => [ariaName(row.element), ...pictures(row)].some((name) => name && loosely(name) === loosely(value)),
  ];
  for (const test of tests) {
    const named = rows.filter(test);
    if (named.length) return named;
  }
  return [];
}

/** The tick box on a row's own line. */
export function tickOn({ element, caption }: Row) {
  const { top, bottom } = plainBox(caption);
  const line = element.closest("[role=treeitem]") ?? element;
  const ticks = [...line.querySelectorAll("*")].filter(
    (part) => part.matches("[role=checkbox],[role=radio]") || hasClassWord(part, /^(checkbox|radio)$/),
  );
  return ticks.find(
    (tick) => isOnShow(tick) && !tick.contains(caption) && plainBox(tick).top < bottom && plainBox(tick).bottom > top,
  );
}

export function isChosen(row: Row) {
  const tick = tickOn(row);
  const isMarked = (part: Element) =>
    part.ariaChecked === "true" || hasClassWord(part, /^(selected|checked)$/) || part.matches(":checked");
  return tick
    ? isMarked(tick) || !!tick.querySelector(":checked")
    : isMarked(row.element) || row.element.ariaSelected === "true";
}

export function isOffLimits({ element, caption }: Row) {
  return isDisabled(element) || getComputedStyle(caption).cursor === "not-allowed";
}

/** Whether a row leads to another column. */
export function opensColumn({ element }: Row) {
  const arrow = [...element.querySelectorAll("*")].some((part) => hasClassWord(part, /^(expand|arrow|chevron)$/));
  return (
    !element.closest("[role=treeitem]") &&
    (/true|menu/.test(element.ariaHasPopup ?? "") || hasClassWord(element, /^expand$/) || arrow)
  );
}

/** The rows of the first column that lies to the right of `x`. */
export function columnAfter(rows: Row[], x: number) {
  const lefts = rows.map(({ element }) => plainBox(element).left);
  const first = Math.min(...lefts.filter((left) => left >= x - 4));
  return rows.filter((_, at) => Math.abs(lefts[at] - first) < 4);
}

/** The rows that a tree shows under `parent`, by their indentation. */
export function rowsUnder(rows: Row[], parent: Row) {
  const after = rows.slice(rows.findIndex(({ element }) => element === parent.element) + 1);
  const end = after.findIndex(({ caption }) => plainBox(caption).left <= plainBox(parent.caption).left + 2);
  return end < 0 ? after : after.slice(0, end);
}

/** The arrow that opens a shut branch of a tree. */
export function expanderOf({ element, caption }: Row) {
  const item = element.closest("[role=treeitem][aria-expanded=false]");
  const isArrow = (part: Element) =>
    hasClassWord(part, /^(expand|expander|switcher|toggle|toggler|arrow|caret)$/) &&
    !hasClassWord(part, /^(leaf|noop)$/) &&
    !part.contains(caption) &&
    isOnShow(part);
  return [...(item?.querySelectorAll("*") ?? [])].find(isArrow);
}
