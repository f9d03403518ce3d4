// Finding a point at which the pointer lands on an element and on nothing else.

import { controlRole, isTextField, standIn } from "../reading/controls.ts";
import { elementAt, elementOf, holds, idOf, lineage } from "../dom/elements.ts";
import { listening } from "../dom/hints.ts";
import { shells } from "../reading/wrappers.ts";
import { hasCue } from "../dom/cues.ts";
import { intersect, overlaps, plainBox, viewportSight } from "../dom/visibility.ts";
import { seen } from "../dom/changes.ts";

/** Where in a box to try, as shares of its width and height. */
const SPOTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
  [0.04, 0.5],
  [0.96, 0.5],
];

/** The element, and whatever a person would click to work it. */
function faces(element: Element) {
  const others = element instanceof HTMLInputElement ? [standIn(element), shells(element).at(-1)] : [standIn(element)];
  return [element, ...others.filter((face) => face !== undefined)];
}

/** Whether an icon in a control with text answers clicks itself. The body of a drawn shape listens on the shape's behalf. */
function listensApart(part: Element, element: Element) {
  return (
    !part.textContent?.trim() &&
    !!element.textContent?.trim() &&
    plainBox(part).width < plainBox(element).width * 0.9 &&
    (element instanceof SVGElement ? seen.controls.has(part) : listening.click.has(part))
  );
}

/** Whether a click on `hit` works `element`, rather than something over it, or a control inside it unless `anyPart`. */
export function reaches(element: Element, hit: Element | null, anyPart = false) {
  const line = hit ? lineage(hit) : [];
  const face = faces(element).find((candidate) => line.includes(candidate));
  const within = face ? line.slice(0, line.indexOf(face)) : [];
  const isLeaf =
    /^(button|link|tab|menuitem|checkbox|radio)$/.test(playwright.getAriaRole(element) ?? "") ||
    (element as HTMLElement).isContentEditable;
  const isOwnControl = (part: Element) =>
    (!!controlRole(part, playwright.getAriaRole(part) ?? "") && !(element.role === "combobox" && isTextField(part))) ||
    (face === element && listensApart(part, element)) ||
    (hasCue(part, "remover") && !!face && plainBox(part).width < plainBox(face).width / 2);
  return !!face && (anyPart || (isLeaf && face === element) || !within.some(isOwnControl));
}

function findSpot(element: Element): { x: number; y: number } | { cover: Element | null } {
  const { view } = viewportSight();
  const boxes = [...faces(element), ...element.children].flatMap((face) => [...face.getClientRects()].slice(0, 4));
  let cover: Element | null = null;
  for (const box of boxes.filter((candidate) => overlaps(candidate, view)).slice(0, 8)) {
    const { left, top, right, bottom } = intersect(box, view);
    for (const [across, down] of SPOTS) {
      // Mouse events carry whole pixels, and the guard must see the same spot.
      const [x, y] = [Math.floor(left + (right - left) * across), Math.floor(top + (bottom - top) * down)];
      const hit = elementAt(x, y);
      if (reaches(element, hit)) return { x, y };
      cover ??= hit;
    }
  }
  return { cover };
}

/** Scrolls only if it must, and tries both edges for a bar that sticks to one. */
export function aimAt(element: Element): { x: number; y: number; scrolled: boolean } | Refusal {
  let spot = findSpot(element);
  if ("x" in spot) return { ...spot, scrolled: false };
  const face = faces(element).find((candidate) => candidate.getClientRects().length) ?? element;
  for (const block of ["center", "end", "start", "center"] as const) {
    face.scrollIntoView({ block, inline: "center", behavior: "instant" });
    spot = findSpot(element);
    if ("x" in spot) return { ...spot, scrolled: true };
  }
  return coveredBy(element, spot.cover);
}

export function coveredBy(element: Element, cover: Element | null): Refusal {
  if (!cover) return { problem: "hidden" };
  const layers = lineage(cover).filter((layer) => !holds(layer, element));
  if (!layers.length && getComputedStyle(element).pointerEvents === "none") return { problem: "disabled" };
  return { problem: "covered", by: layers.map(idOf), tag: tagOf(layers[0] ?? cover) };
}

/** `div#menu` or `rect.port` */
export function tagOf({ localName, id, classList }: Element) {
  return (
    localName +
    (id
      ? `#${id}`
      : [...classList]
          .slice(0, 1)
          .map((name) => `.${name}`)
          .join(""))
  ).toWellFormed();
}

/** Typing needs no free spot, but must not go on behind an overlay that blocks the page. */
export function blockedByOverlay(element: Element) {
  const aim = aimAt(element);
  if (!("problem" in aim) || aim.problem !== "covered") return undefined;
  const fillsScreen = (layer: Element | undefined) =>
    !!layer && layer.clientWidth * layer.clientHeight > innerWidth * innerHeight * 0.5;
  const isBlocking = (layer: Element | undefined) => fillsScreen(layer) || !!layer?.matches(":modal,[aria-modal=true]");
  return aim.by.map(elementOf).some(isBlocking) ? aim : undefined;
}

/** The top left corner of an iframe's content, and its scale. */
export function frameOrigin(iframe: HTMLElement) {
  const box = iframe.getBoundingClientRect();
  const style = getComputedStyle(iframe);
  const scale = iframe.offsetWidth ? box.width / iframe.offsetWidth : 1;
  const x = box.left + (iframe.clientLeft + parseFloat(style.paddingLeft)) * scale;
  return { x, y: box.top + (iframe.clientTop + parseFloat(style.paddingTop)) * scale, scale };
}

/** Carries a point out of an iframe into this document. */
export function aimThrough(
  iframe: HTMLElement,
  innerX: number,
  innerY: number,
): { x: number; y: number; scrolled: boolean } | Refusal {
  const locate = () => {
    const { x, y, scale } = frameOrigin(iframe);
    return { x: x + innerX * scale, y: y + innerY * scale };
  };
  let point = locate();
  if (elementAt(point.x, point.y) === iframe) return { ...point, scrolled: false };
  iframe.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  point = locate();
  if (point.y < 0 || point.y >= innerHeight) scrollBy({ top: point.y - innerHeight / 2, behavior: "instant" });
  point = locate();
  const hit = elementAt(point.x, point.y);
  return hit === iframe ? { ...point, scrolled: true } : coveredBy(iframe, hit);
}
