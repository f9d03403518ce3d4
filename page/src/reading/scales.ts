// The track, handles and values of a slider or a spin button that is no native input.

import { idOf, lineage } from "../dom/elements.ts";
import { plainBox, rectOf } from "../dom/visibility.ts";
import { valueOf } from "./controls.ts";
import { drawnHandles } from "./widgets.ts";

/** A handle is shorter than this, in pixels. */
const SHORTEST_TRACK = 60;

/** @param slider its handle, or all of it */
export function scaleOf(slider: HTMLElement): Scale {
  const upright = slider.ariaOrientation === "vertical" || slider.role === "spinbutton";
  const length = (box: Element) => (upright ? plainBox(box).height : plainBox(box).width);
  const isWhole = length(slider) > SHORTEST_TRACK || slider.role === "spinbutton";
  // The bar between two handles is placed and sized in percent.
  const isTrack = (box: Element) =>
    length(box) > SHORTEST_TRACK &&
    !(box instanceof HTMLElement && /%/.test(box.style.width + box.style.height) && box.style.left + box.style.top);
  const inner = isWhole ? drawnHandles(slider) : [];
  const track = lineage(inner[0] ?? slider).find(isTrack) ?? slider;
  const handles = inner.length ? inner : isWhole ? [slider] : [...track.querySelectorAll("[role=slider]")];
  const drawn =
    valueOf(slider, "slider")
      .replace(/(\d),(\d{3})\b/g, "$1$2")
      .match(/(?<!\d)-?\d*\.?\d+/g) ?? [];
  const figure = (handle: Element, at: number) =>
    Number(handle.ariaValueNow ?? (handles.length > 1 ? null : slider.ariaValueNow) ?? drawn[at]);
  // In a range, each handle may give its neighbour as its limit.
  const marked = isWhole ? [slider] : handles;
  return {
    // The rail of a drawing is some part of it, which nothing names.
    track: slider.role === "spinbutton" || slider instanceof SVGElement ? null : rectOf(track),
    upright,
    handles: handles.map((handle, at) => [idOf(handle), rectOf(handle), figure(handle, at)]),
    least: Math.min(...marked.map((handle) => Number(handle.ariaValueMin ?? NaN))),
    most: Math.max(...marked.map((handle) => Number(handle.ariaValueMax ?? NaN))),
  };
}
