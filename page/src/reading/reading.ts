// One reading of the document.

import { changeCount, changes, forgetAll, observe, seen, viewportState } from "../dom/changes.ts";
import { elementOf } from "../dom/elements.ts";
import { stopClock } from "../dom/ticking.ts";
import { CONTROL } from "../dom/flags.ts";
import { isLoading } from "./loading.ts";
import { walk } from "./walk.ts";

/** See `SentDocument` in `snapshots/src/document.rs`. */
export function readDocument() {
  observe(document);
  changes.read = changeCount();
  changes.hasGrown = false;
  stopClock();
  forgetAll();
  Object.assign(seen, { reading: seen.reading + 1, url: location.href, viewport: viewportState() });
  const nodes = walk();
  const boxes: number[] = [];
  for (const node of nodes) {
    const control = node[3] & CONTROL && elementOf(node[2]);
    if (control) seen.controls.add(control);
    const { left = 0, top = 0, width = 0, height = 0 } = node.box ?? {};
    boxes.push(Math.round(left), Math.round(top), Math.round(width), Math.round(height));
  }
  seen.isLoading = isLoading(nodes);
  const entry: string = Reflect.get(globalThis, "navigation")?.currentEntry?.key ?? "";
  return { nodes, boxes, entry, loading: seen.isLoading };
}
