// Reports the elements on which the page listens. DevTools shows a world only its own listeners.

const CLICKS = ["click", "mousedown", "pointerdown", "mouseup", "dblclick"];

/** As in `dom/long-lists.ts`. Asking about every row of such a list would take longer than all the rest. */
const LONG_LIST = 1000;

/** False if eref's own world has declined. */
function tell(element: Element, detail: string) {
  return element.dispatchEvent(new CustomEvent(channel, { composed: true, cancelable: true, detail }));
}

function probe(element: Element) {
  const tag = element.localName;
  if (tag === "button" || tag === "input" || (tag === "a" && element.hasAttribute("href"))) return;
  const listeners = getEventListeners(element);
  // A framework's root listens for everything, on behalf of what is inside.
  if (listeners.paste && listeners.drop) return;
  if (CLICKS.some((type) => listeners[type])) tell(element, "click");
  if (listeners.wheel) tell(element, "wheel");
}

export function main() {
  const parents: ParentNode[] = [document];
  for (const parent of parents) {
    const isLong = parent instanceof Element && parent.childElementCount > LONG_LIST && tell(parent, "list");
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      if (isLong && !tell(child, "row")) continue;
      probe(child);
      if (child.shadowRoot) parents.push(child.shadowRoot);
      if (child.firstElementChild) parents.push(child);
    }
  }
}
