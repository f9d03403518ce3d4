// What the DOM tells of lists and their records: ids, merged cells, sorting, and rows that are not drawn.

import { seen } from "../dom/changes.ts";
import { CONTROL, EXPANDED, SELECTED } from "../dom/flags.ts";

const ID_ATTRIBUTE = /^(id|data-(.+[-_])?(row|item|record|uu?|gu)?id|data-(.+[-_])?(key|pk))$/;
const LONGEST_ID = 100;
const WIDEST_SPAN = 50;
/** A time of day or a date with its year. */
const MOMENT = /\d:\d\d|\d{4}\D\d\d?\D\d/;
/** A box that scrolls draws only some of its rows if they fill less than this share of its length. */
const DRAWN_SHARE = 0.5;

export function addDetails(node: TreeNode, details: Details) {
  node[4] ??= "";
  node[5] = { ...node[5], ...details };
}

/** Adds the attributes that may hold the page's id for a record. An `id` counts only on what may be a row. */
export function noteIds(node: TreeNode, element: Element, mayBeRow: boolean) {
  const ids = idsOf(element).filter((id) => mayBeRow || !id.startsWith("id="));
  if (!ids.length) return;
  addDetails(node, { ids: ids.map((id) => id.toWellFormed()) });
  seen.ids.set(
    element,
    ids.filter((id) => !id.startsWith("id=")),
  );
}

/** Each as `name=value`. */
export function idsOf(element: Element) {
  const isTickBox = element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type);
  const ids = element
    .getAttributeNames()
    .filter((name) => (name === "value" ? isTickBox : ID_ATTRIBUTE.test(name)))
    .map((name) => `${name}=${element.getAttribute(name)}`);
  return ids.filter((id) => id.length <= LONGEST_ID && !id.endsWith("="));
}

/** The moment that an element's text stands for, which stays while "3 minutes ago" runs on. */
export function stampOf(element: Element) {
  const stamp = element.getAttribute("datetime") ?? element.getAttribute("title") ?? "";
  return MOMENT.test(stamp) && element.childElementCount <= 1 && (element.textContent ?? "").length < 40
    ? stamp.toWellFormed()
    : "";
}

export function noteCell(node: TreeNode, cell: Element) {
  const span = (native: string, aria: string) =>
    Number(cell.getAttribute(native) ?? cell.getAttribute(aria) ?? 1) >>> 0;
  const across = Math.min(span("colspan", "aria-colspan"), WIDEST_SPAN);
  // A span of 0 reaches to the end of its section.
  const down = span("rowspan", "aria-rowspan") || (cell.parentElement?.parentElement?.childElementCount ?? 1);
  if (across > 1 || down > 1) addDetails(node, { level: across, rows: down });
  const sort = cell.getAttribute("aria-sort");
  if (sort === "ascending" || sort === "descending") addDetails(node, { sort });
}

/** Notes how many rows a table or list says that it has, if it draws fewer. */
export function noteRowCount(node: TreeNode, list: Element) {
  const rowCount = Number(list.getAttribute("aria-rowcount"));
  const item = rowCount ? null : list.querySelector(":scope > [aria-setsize], :scope > * > [aria-setsize]");
  const total = rowCount || Number(item?.getAttribute("aria-setsize"));
  if (!total) return;
  const rows = [...list.querySelectorAll(item ? "[aria-setsize]" : "tr,[role=row]")];
  const heads = rows.filter((row) => row.querySelector(":scope > th + th, [role=columnheader]")).length;
  if (total < 0) addDetails(node, { partial: true });
  else if (total > rows.length) addDetails(node, { partial: true, rows: (total - heads) >>> 0 });
}

/** Notes that a box which scrolls is mostly a spacer, as that of a virtual list is. `inside` are its nodes. */
export function noteUndrawnLength(node: TreeNode, scroller: Element, inside: TreeNode[]) {
  const boxes = inside.flatMap((it) => (it[1] === "text" && it.box) || []);
  const top = boxes.reduce((least, box) => Math.min(least, box.top), Infinity);
  const drawn = boxes.reduce((most, box) => Math.max(most, box.bottom), -Infinity) - top;
  const fillsView = boxes.length > 2 && drawn > scroller.clientHeight * DRAWN_SHARE;
  if (
    fillsView &&
    drawn < scroller.scrollHeight * DRAWN_SHARE &&
    !inside.some((it) => it[5]?.partial || it[1] === "img")
  )
    addDetails(node, { partial: true });
}

/** An item whose whole caption is one link or button is one control: the link, under the item's role and states. */
export function mergeWithOwnLink(nodes: TreeNode[], at: number) {
  const item = nodes[at];
  const first = nodes.findIndex(
    (node, index) =>
      index > at &&
      (node[1] === "text" || (node[3] & CONTROL && /^(link|button)$/.test(node[1]) && nodes[index + 1]?.[0] > node[0])),
  );
  const link = nodes[first];
  const isOwn = link && link[1] !== "text" && link[4] && item[4]?.trim().startsWith(link[4].trim());
  if (!isOwn || nodes.slice(at + 1, first).some((node) => node[1] === "group" || node[1] === item[1])) return;
  addDetails(link, { aria: link[1] });
  link[1] = item[1];
  link[3] |= item[3] & (SELECTED | EXPANDED);
  [item[1], item[4]] = ["listitem", ""];
  item[3] &= ~(CONTROL | SELECTED | EXPANDED);
}
