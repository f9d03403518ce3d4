// Numbers for elements, and ways through the DOM that cross shadow roots.

/** @type {WeakMap<Element, number>} */
const idsByElement = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsById = new Map();
/** @type {FinalizationRegistry<number>} */
const collected = new FinalizationRegistry((id) => elementsById.delete(id));
let lastId = 0;

/** Closed shadow roots, which only DevTools can hand over. @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

export const FIELDS = "input:not([type=hidden]),select,textarea";
export const INTERACTIVE = `${FIELDS},button,a[href],[role=button],[contenteditable]`;

/** @param {Element} element */
export function idOf(element) {
  let id = idsByElement.get(element);
  if (id === undefined) {
    id = ++lastId;
    idsByElement.set(element, id);
    elementsById.set(id, new WeakRef(element));
    collected.register(element, id);
  }
  return id;
}

/** The element with this number, if it is still in the document. @param {number} id */
export function elementOf(id) {
  const element = elementsById.get(id)?.deref();
  return element?.isConnected ? /** @type {HTMLElement} */ (element) : undefined;
}

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/** An element and all around it, as they are rendered. @param {Element} element */
export function lineage(element) {
  /** @type {Element[]} */
  const line = [];
  /** @type {Element | null | undefined} */
  let next = element;
  while (next) {
    line.push(next);
    next = slotOf(next) ?? next.parentElement ?? /** @type {ShadowRoot | null} */ (next.parentNode)?.host;
  }
  return line;
}

/** `assignedSlot` hides the slots of a closed root. @param {Element} element @returns {Element | undefined} */
function slotOf(element) {
  const closed = element.parentElement && closedRoots.get(element.parentElement);
  const slots = closed ? [...closed.querySelectorAll("slot")] : [];
  return element.assignedSlot ?? slots.find((slot) => slot.assignedElements().includes(element));
}

/** @param {Element} outer @param {Element} inner */
export function holds(outer, inner) {
  return outer.contains(inner) || lineage(inner).includes(outer);
}

/** @param {number} x @param {number} y */
export function elementAt(x, y) {
  return descend(document.elementFromPoint(x, y), (root) => root.elementFromPoint(x, y));
}

export function focusedElement() {
  return descend(document.activeElement, (root) => root.activeElement);
}

/** @param {Element | null} element @param {(root: ShadowRoot) => Element | null} pick */
function descend(element, pick) {
  while (element) {
    const root = shadowOf(element);
    const inner = root && pick(root);
    if (!inner || inner.getRootNode() !== root) break;
    element = inner;
  }
  return element;
}

/** The document and every shadow root in it. */
export function allRoots() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      const shadow = shadowOf(element);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

/** Whether there is anything in it to read or fill in, unlike in a spinner or a bar. @param {Element} element */
export function hasContent(element) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) if (/\S/.test(texts.currentNode.nodeValue ?? "")) return true;
  return !!shadowOf(element) || element.matches(FIELDS) || !!element.querySelector(`${FIELDS},iframe`);
}

/** @param {Element} element */
export function classOf(element) {
  return element.getAttribute("class") ?? "";
}

/** @param {string | null | undefined} text */
export function squeeze(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/** @param {Element} element */
export function shownText(element) {
  return squeeze(element instanceof HTMLElement ? element.innerText : element.textContent);
}
