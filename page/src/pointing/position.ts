// Aiming at a place that the agent chose: one inside an element, or a point of the viewport.

import { aimAt, coveredBy, frameOrigin, reaches } from "./aim.ts";
import { elementAt, idOf, lineage } from "../dom/elements.ts";
import { pin } from "../dom/hints.ts";

/** A screenshot shows the visual viewport, which a phone zooms out to fit a wide page. */
function inLayout([x, y]: [number, number]) {
  const view = window === top ? visualViewport : null;
  return view
    ? { x: Math.floor(x / view.scale + view.offsetLeft), y: Math.floor(y / view.scale + view.offsetTop) }
    : { x: Math.floor(x), y: Math.floor(y) };
}

/** The element at a point and those around it, and the same point inside it if it is a frame. */
export function elementsAt(point: [number, number]): AtPoint | null {
  const { x, y } = inLayout(point);
  const hit = elementAt(x, y);
  if (!hit) return null;
  const element = hit === document.documentElement ? (document.body ?? hit) : hit;
  pin(element);
  const origin = element.matches("iframe,frame") ? frameOrigin(element as HTMLElement) : undefined;
  const around = lineage(element);
  const offsets = around
    .map((outer) => outer.getBoundingClientRect())
    .map(({ left, top }): [number, number] => [x - left, y - top]);
  return {
    around: around.map(idOf),
    offsets,
    inner: origin ? [(x - origin.x) / origin.scale, (y - origin.y) / origin.scale] : null,
  };
}

function offsetIn(length: Length, size: number) {
  return "pixels" in length ? length.pixels : (size * length.percent) / 100;
}

/** Scrolls only if it must. */
function aimInside(
  element: Element,
  [across, down]: [Length, Length],
): { x: number; y: number; scrolled: boolean } | Refusal {
  const { width, height } = element.getBoundingClientRect();
  const [dx, dy] = [offsetIn(across, width), offsetIn(down, height)];
  if (dx > width || dy > height) return { problem: "missed", size: [Math.round(width), Math.round(height)] };
  // Mouse events carry whole pixels, and 0% and 100% are to be inside.
  const place = (start: number, offset: number, size: number) =>
    Math.min(Math.max(Math.floor(start + offset), Math.ceil(start)), Math.floor(start + size) - 1);
  const locate = () => {
    const { left, top } = element.getBoundingClientRect();
    return { x: place(left, dx, width), y: place(top, dy, height) };
  };
  let point = locate();
  if (reaches(element, elementAt(point.x, point.y), true)) return { ...point, scrolled: false };
  for (const box of lineage(element).slice(1)) {
    const view =
      box === document.scrollingElement ? new DOMRect(0, 0, innerWidth, innerHeight) : box.getBoundingClientRect();
    box.scrollBy({
      left: point.x - view.x - view.width / 2,
      top: point.y - view.y - view.height / 2,
      behavior: "instant",
    });
    point = locate();
    if (reaches(element, elementAt(point.x, point.y), true)) return { ...point, scrolled: true };
  }
  const hit = elementAt(point.x, point.y);
  const root = element.getRootNode() as Document;
  // A shape does not fill its box.
  const isBeneath = root.elementsFromPoint(point.x, point.y).some((layer) => element.contains(layer));
  return hit && !isBeneath && !element.closest("[inert]") && !hit.closest(":modal")
    ? { problem: "missed", size: [Math.round(width), Math.round(height)] }
    : coveredBy(element, hit);
}

export function aimAtSpot(element: Element, spot: Aim): { x: number; y: number; scrolled: boolean } | Refusal {
  if (spot === "anywhere") return aimAt(element);
  if ("inside" in spot) return aimInside(element, spot.inside);
  const point = inLayout(spot.point);
  const hit = elementAt(point.x, point.y);
  const isThere = reaches(element, hit, true) || (element === document.body && hit === document.documentElement);
  return isThere ? { ...point, scrolled: false } : coveredBy(element, hit);
}
