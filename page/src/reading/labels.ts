// Finding a control's labels in constant time. The browser searches the whole document for each control,
// which takes a table of thousands of buttons many seconds.

import { changeCount, observe } from "../dom/changes.ts";

const indexes: WeakMap<Node, { count: number; byControl: Map<Element, HTMLLabelElement[]> }> = new WeakMap();

function labelsOf(control: Element) {
  const root = control.getRootNode() as Document | ShadowRoot;
  let index = indexes.get(root);
  if (index?.count !== changeCount()) {
    observe(root);
    index = {
      count: changeCount(),
      byControl: Map.groupBy(root.querySelectorAll("label"), (label) => label.control ?? label),
    };
    indexes.set(root, index);
  }
  return index.byControl.get(control) ?? [];
}

/** Playwright's ARIA engine asks for `labels` too. These prototypes belong to eref's world; the page has its own. */
export function indexLabels() {
  for (const { prototype } of [HTMLButtonElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
    Object.defineProperty(prototype, "labels", {
      get() {
        return labelsOf(this);
      },
    });
  }
}
