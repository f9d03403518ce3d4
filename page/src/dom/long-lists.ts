// Which rows of a very long list are read. No reply has room for more than its ends and what is in view, so the rest
// is only counted until something asks for it. A row that has once been read stays so, which keeps its refs.

/** A list of up to this many rows is read whole. */
export const LONG_LIST = 1000;
const FIRST_ROWS = 500;
const LAST_ROWS = 100;
/** On each side of those in view. */
const NEAR_ROWS = 60;
/** A change to more rows than this is one to the whole list, of which those that are read give a sample. */
const MOST_CHANGES = 200;
const ROW = "tr,li,[role=row],[role=listitem],[role=option],[role=treeitem],:is(div,article,a)[class]";
const NAMING = ["aria-label", "title", "alt", "value", "placeholder"];

const wanted: WeakSet<Element> = new WeakSet();
/** Rows that an earlier reading left out, so that they are no news when they are first read. */
const passedOver: WeakSet<Element> = new WeakSet();
/** The lists that the last reading cut, with the rows that it left out. */
const cutLists: Map<Element, Set<Element>> = new Map();

export function forgetCuts() {
  cutLists.clear();
}

/** The children of `list` that are not to be read now. */
export function unreadRows(list: Element): Set<Element> | undefined {
  if (list.childElementCount <= LONG_LIST) return undefined;
  const rows = shownRows(list);
  const top = firstBelow(rows, 0);
  const inView = rows.slice(Math.max(0, top - NEAR_ROWS), firstBelow(rows, innerHeight) + NEAR_ROWS);
  for (const row of inView.slice(0, LONG_LIST)) wanted.add(row);
  const middle = rows.length > LONG_LIST ? rows.slice(FIRST_ROWS, -LAST_ROWS) : [];
  const focused = document.activeElement;
  const unread = new Set(middle.filter((row) => !wanted.has(row)));
  if (focused) unread.delete(rowIn(list, focused) ?? focused);
  return unread;
}

/** As `unreadRows`, for the reading itself. */
export function cut(list: Element) {
  const unread = unreadRows(list);
  if (!unread?.size) return undefined;
  cutLists.set(list, unread);
  for (const row of list.children) (unread.has(row) ? passedOver : wanted).add(row);
  return unread;
}

function shownRows(list: Element) {
  const kind = list.children[list.childElementCount >> 1];
  if (!kind.matches(ROW)) return [];
  const rows: Element[] = [];
  for (let row = list.firstElementChild; row; row = row.nextElementSibling)
    if (row.localName === kind.localName && row.checkVisibility()) rows.push(row);
  return rows;
}

function firstBelow(rows: Element[], y: number) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle].getBoundingClientRect().bottom < y) low = middle + 1;
    else high = middle;
  }
  return low;
}

function rowIn(list: Element, inner: Node) {
  let row: Node | null = inner;
  while (row && row.parentNode !== list) row = row.parentNode;
  return row instanceof Element ? row : undefined;
}

export function wasPassedOver(row: Element) {
  return passedOver.has(row);
}

/** Has the row around a node read from now on. */
export function wantRowOf(inner: Node) {
  for (let up: Node | null = inner; up; up = up.parentNode) if (up instanceof Element) want(up);
}

/** Its neighbours come with it, so that the rows left out on each side lie within a fold and count there. */
function want(row: Element) {
  for (const near of [row.previousElementSibling, row, row.nextElementSibling]) if (near) wanted.add(near);
}

/** A row that changes is news, wherever it is. */
export function wantChangedRows(records: MutationRecord[]) {
  if (records.length > MOST_CHANGES) return;
  for (const list of cutLists.keys()) {
    const changed = records.flatMap(({ target, addedNodes }) =>
      target === list && addedNodes.length <= MOST_CHANGES ? [...addedNodes] : [target],
    );
    for (const row of changed.map((node) => rowIn(list, node)).filter((found) => !!found)) {
      want(row);
      passedOver.delete(row);
    }
  }
}

/** Whether rows that were left out have been asked for since, or have come near the view. */
export function hasRowsToAdd() {
  return [...cutLists].some(([list, unread]) => (unreadRows(list)?.size ?? 0) < unread.size);
}

/** Asks for up to `most` unread rows that have all the words of one of the phrases. Tells whether there were any. */
export function wantRowsWith(phrases: string[], most: number) {
  const loose = (text: string) => text.normalize("NFKC").toLowerCase();
  // A number is only itself: "12" does not ask for the rows from 120 to 129.
  const patterns = phrases.map((phrase) =>
    (loose(phrase).match(/\d+|\p{L}+/gu) ?? []).map(
      (word) => new RegExp(/\d/.test(word) ? `(?<!\\d)${word}(?!\\d)` : word),
    ),
  );
  let left = most;
  for (const [list, unread] of cutLists) {
    const names = patterns.some((words) => words.length) ? namesIn(list) : undefined;
    for (const row of unread) {
      if (!left) break;
      const said = names ? loose(`${textsOf(row)} ${row.textContent} ${names.get(row) ?? ""}`) : "";
      if (!patterns.some((words) => words.every((word) => word.test(said)))) continue;
      want(row);
      left--;
    }
  }
  return left < most;
}

/** With a space between its texts, as the figures of two cells would otherwise run together. */
function textsOf(row: Element) {
  let said = "";
  for (const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT); texts.nextNode();)
    said += `${texts.currentNode.nodeValue} `;
  return said;
}

/** What each row says in attributes and fields. */
function namesIn(list: Element) {
  const names: Map<Element | undefined, string> = new Map();
  for (const part of list.querySelectorAll(`input,textarea,${NAMING.map((name) => `[${name}]`).join()}`)) {
    const row = rowIn(list, part);
    const said = [...NAMING.map((name) => part.getAttribute(name)), Reflect.get(part, "value")];
    names.set(row, `${names.get(row) ?? ""} ${said.join(" ")}`);
  }
  return names;
}

/** Gives a test for whether an element is in a row that is not to be read now. */
export function unreadParts() {
  const lists: Map<Element, Set<Element> | undefined> = new Map();
  return (element: Element) => {
    for (let row = element, list = row.parentElement; list; row = list, list = row.parentElement) {
      if (!lists.has(list)) {
        // Most parents have a child or two, and need no entry.
        if (!row.nextElementSibling?.nextElementSibling && !row.previousElementSibling?.previousElementSibling)
          continue;
        lists.set(list, unreadRows(list));
      }
      if (lists.get(list)?.has(row)) return true;
    }
    return false;
  };
}
