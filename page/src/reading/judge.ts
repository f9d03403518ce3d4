// Checking a reading that used earlier parts against one that uses none. Debug builds do so for every reading.

import { elementOf } from "../dom/elements.ts";
import { walk } from "./walk.ts";
import { forgetAll, seen } from "../dom/changes.ts";

/** Throws on the first difference. */
export function judgeReading(nodes: TreeNode[]) {
  const [partial, kept] = [nodes.map(accountOf), { ...seen }];
  forgetAll();
  const whole = walk({ keeps: false }).map(accountOf);
  Object.assign(seen, kept);
  const at = [...whole, ""].findIndex((account, place) => account !== (partial[place] ?? ""));
  if (at >= 0) throw new Error(`node ${at} was kept as ${partial[at]} and reads as ${whole[at]}`);
  // A test's page listens, to be sure that there were kept nodes to judge.
  dispatchEvent(
    new CustomEvent("eref-judged", { detail: nodes.filter(({ place }) => place !== undefined).length / nodes.length }),
  );
}

/** A node, with all that is noted of its element for the checks at an input. */
function accountOf(node: TreeNode) {
  const element = elementOf(node[2]);
  const noted = element && [
    seen.texts.get(element),
    seen.names.get(element),
    seen.tops.get(element),
    seen.current.has(element),
    seen.fields.get(element),
    seen.scrolls.get(element),
  ];
  return JSON.stringify([node, node.box && [node.box.left, node.box.top, node.box.width, node.box.height], noted]);
}
