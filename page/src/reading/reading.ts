// One reading of the document, told as what differs from the one before.

import { elementOf } from "../dom/elements.ts";
import { CONTROL } from "./flags.ts";
import { judgeReading } from "./judge.ts";
import { secretsIn, walk } from "./walk.ts";
import { stopClock } from "../dom/ticking.ts";
import { takeStock } from "./stale.ts";
import { changeCount, changes, forgetAll, forgetRemoved, observe, seen, viewportState } from "../dom/changes.ts";

/** The nodes of the last reading, if it was kept. */
let lastNodes: TreeNode[] = [];

/**
 * See `Patch` in `snapshots/src/document.rs`.
 * @param known the reading that the caller has
 */
export function readDocument(known: number, isJudged: boolean) {
  observe(document);
  changes.read = changeCount();
  stopClock();
  const { stale, keeps } = takeStock();
  const isKnown = known === seen.reading;
  Object.assign(seen, { reading: seen.reading + 1, url: location.href, viewport: viewportState() });
  if (stale) forgetRemoved();
  let nodes = stale && walk({ keeps, stale, earlier: lastNodes });
  // The names of the kept parts were masked for the secrets that there were then.
  if (nodes && secretsIn(nodes).join() !== secretsIn(lastNodes).join()) nodes = undefined;
  if (nodes && isJudged) judgeReading(nodes);
  if (!nodes) forgetAll();
  nodes ??= walk({ keeps });
  lastNodes = keeps ? nodes : [];
  return patchOf(nodes, isKnown);
}

/** @param isKnown whether the caller has the nodes of the last reading */
function patchOf(all: TreeNode[], isKnown: boolean) {
  const { kept, nodes, boxes }: { kept: [number, number, number][]; nodes: TreeNode[]; boxes: number[] } = {
    kept: [],
    nodes: [],
    boxes: [],
  };
  for (let at = 0; at < all.length; at++) {
    const node = all[at];
    const { box, place: from } = node;
    if (isKnown && from !== undefined && !node.isEdited) {
      const run = kept[kept.length - 1];
      if (run && run[0] + run[2] === at && run[1] + run[2] === from) run[2]++;
      else kept.push([at, from, 1]);
    } else {
      const control = node[3] & CONTROL && elementOf(node[2]);
      if (control) seen.controls.add(control);
      nodes.push(node);
      boxes.push(
        Math.round(box?.left ?? 0),
        Math.round(box?.top ?? 0),
        Math.round(box?.width ?? 0),
        Math.round(box?.height ?? 0),
      );
    }
    node.place = at;
    node.isEdited = false;
  }
  return { kept, nodes, boxes };
}
