// Numbers for elements, and ways through the DOM that cross shadow roots.

const idsByElement: WeakMap<Element, number> = new WeakMap();
const elementsById: Map<number, WeakRef<Element>> = new Map();
const collected: FinalizationRegistry<number> = new FinalizationRegistry((id) => elementsById.delete(id));
let lastId = 0;

/** Closed shadow roots, which only DevTools can hand over. */
export const closedRoots: WeakMap<Element, ShadowRoot> = new WeakMap();

export const FIELDS = "input:not([type=hidden]),select,textarea";
export const INTERACTIVE = `${FIELDS},button,a[href],[role=button],[contenteditable]`;

export function idOf(element: Element) {
  let id = idsByElement.get(element);
  if (id === undefined) {
    id = ++lastId;
    idsByElement.set(element, id);
    elementsById.set(id, new WeakRef(element));
    collected.register(element, id);
  }
  return id;
}

/** The element with this number, if it is still in the document. */
export function elementOf(id: number) {
  const element = elementsById.get(id)?.deref();
  return element?.isConnected ? (element as HTMLElement) : undefined;
}

export function shadowOf(element: Element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/** An element and all around it, as they are rendered. */
export function lineage(element: Element) {
  const line: Element[] = [];
  let next: Element | null | undefined = element;
  while (next) {
    line.push(next);
    next = slotOf(next) ?? next.parentElement ?? (next.parentNode as ShadowRoot | null)?.host;
  }
  return line;
}

/** `assignedSlot` hides the slots of a closed root. */
function slotOf(element: Element): Element | undefined {
  const closed = element.parentElement && closedRoots.get(element.parentElement);
  const slots = closed ? [...closed.querySelectorAll("slot")] : [];
  return element.assignedSlot ?? slots.find((slot) => slot.assignedElements().includes(element));
}

export function holds(outer: Element, inner: Element) {
  return outer.contains(inner) || lineage(inner).includes(outer);
}

export function elementAt(x: number, y: number) {
  return descend(document.elementFromPoint(x, y), (root) => root.elementFromPoint(x, y));
}

export function focusedElement() {
  return descend(document.activeElement, (root) => root.activeElement);
}

/** The body has the focus when nothing else has. */
export function hasFocus(element: Element) {
  const focused = focusedElement();
  return !!focused && (holds(element, focused) || (focused !== document.body && holds(focused, element)));
}

function descend(element: Element | null, pick: (root: ShadowRoot) => Element | null) {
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
  const roots: (Document | ShadowRoot)[] = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      const shadow = shadowOf(element);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

/** Whether there is anything in it to read or fill in, unlike in a spinner or a bar. */
export function hasContent(element: Element) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) if (/\S/.test(texts.currentNode.nodeValue ?? "")) return true;
  return !!shadowOf(element) || element.matches(FIELDS) || !!element.querySelector(`${FIELDS},iframe`);
}

export function classOf(element: Element) {
  return element.getAttribute("class") ?? "";
}

export function squeeze(text: string | null | undefined) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

export function shownText(element: Element) {
  return squeeze(element instanceof HTMLElement ? element.innerText : element.textContent);
}
