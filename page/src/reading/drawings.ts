// Controls in SVG drawings: a labelled shape, its handles, and the lines that join shapes.

import { limit } from "./controls.ts";
import { classOf, idOf, squeeze } from "../dom/elements.ts";
import { BREAK, CONTROL, GUESSED, IN_DRAWING, LIVE } from "../dom/flags.ts";

/** A group with more texts than this is a layer of the drawing, not one shape. */
const MOST_LABELS = 3;
/** How far from a shape a line may end, in pixels. */
const REACH_OF_LINE = 12;
const MOST_LINES = 1000;

/**
 * Makes one control of a group that has a label and a body which takes input. Its other parts that take input
 * stay controls of their own. The group is `nodes[at]`, and its descendants are the rest of `nodes`.
 */
export function promoteShape(nodes: TreeNode[], at: number, group: SVGGElement, box: SizedBox) {
  if (nodes.length - at > 40) return;
  const inside = nodes.slice(at + 1);
  const labels = inside.filter((node) => node[1] === "text" && node[4]);
  const parts = inside.filter((node) => node[3] & CONTROL);
  if (!labels.length || labels.length > MOST_LABELS || parts.some((part) => part[4] && !(part[3] & GUESSED))) return;
  const bodies = parts.filter((part) => part.box && part.box.width * part.box.height > box.width * box.height * 0.3);
  if (!bodies.length) return;
  for (const body of bodies) body.splice(1, 5, "generic", body[2], body[3] & ~(CONTROL | GUESSED));
  nodes[at].splice(
    1,
    5,
    "clickable",
    nodes[at][2],
    nodes[at][3] | CONTROL,
    limit(squeeze(labels.map((label) => label[4]).join(" "))),
  );
}

/** A handle has no text, so it goes by the last word of its own class or its wrapper's: `port-output`. */
export function handleName(handle: Element) {
  const wrapper =
    handle.parentElement?.localName === "g" &&
    handle.parentElement.childElementCount < 3 &&
    !handle.parentElement.textContent?.trim()
      ? handle.parentElement
      : handle;
  return /([a-z]+)$/.exec((classOf(wrapper) || classOf(handle)).trim().split(/\s+/)[0])?.[1] ?? "";
}

/** A place for the words of each line that may join two shapes. */
const lines: [TreeNode, SVGGeometryElement][] = [];

export function noteLine(
  nodes: TreeNode[],
  element: Element,
  style: CSSStyleDeclaration,
  depth: number,
  flags: number,
) {
  if (!(element instanceof SVGGeometryElement) || lines.length === MOST_LINES || style.stroke === "none") return;
  if (
    element.localName !== "line" &&
    !(
      /^(path|polyline)$/.test(element.localName) &&
      (style.fill === "none" || !/z/i.test(element.getAttribute("d") ?? ""))
    )
  )
    return;
  const node: TreeNode = [depth, "text", idOf(element), flags | LIVE | BREAK, ""];
  nodes.push(node);
  lines.push([node, element]);
}

/** Says of each line that runs from one labelled shape to another which two it joins. */
export function nameLines(nodes: TreeNode[]) {
  const shapes = lines.length
    ? nodes.filter((node) => node[3] & IN_DRAWING && node[3] & CONTROL && node[4] && !(node[3] & GUESSED))
    : [];
  const joined = new Set();
  for (const [node, line] of lines.splice(0).filter(() => shapes.length > 1)) {
    const [from, to] = [0, line.getTotalLength()].map((length) =>
      shapeAt(shapes, line.getPointAtLength(length).matrixTransform(line.getScreenCTM() ?? undefined)),
    );
    if (!from || !to || from === to || joined.has(`${from[2]} ${to[2]}`)) continue;
    joined.add(`${from[2]} ${to[2]}`);
    node[4] = limit(`${from[4]} → ${to[4]}`);
  }
}

/** The only shape at a point. */
function shapeAt(shapes: TreeNode[], { x, y }: DOMPoint) {
  const near = shapes.filter(
    ({ box }) => box && Math.max(box.left - x, x - box.right, box.top - y, y - box.bottom) < REACH_OF_LINE,
  );
  return near.length === 1 ? near[0] : undefined;
}
