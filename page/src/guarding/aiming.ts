// Finding a point for the pointer and setting the guard for it, with no time in between for the page to change.

import { elementAt, idOf, lineage } from "../dom/elements.ts";
import { tagOf } from "../pointing/aim.ts";
import { aimAtSpot } from "../pointing/position.ts";
import { isDisabled } from "../reading/controls.ts";
import { arm } from "./guard.ts";
import type { Meant } from "./unchanged.ts";

/** @param clicks none for a hover, which needs no guard */
export function aimAndGuard(meant: Meant, clicks: number | null, spot: Aim): Point | Refusal {
  const { element } = meant;
  if (clicks !== null && isDisabled(element)) return { problem: "disabled" };
  const aim = aimAtSpot(element, spot);
  if ("problem" in aim) return aim;
  const hit = elementAt(aim.x, aim.y) ?? element;
  // Below a short page the pointer is on the root, which holds the body.
  const target = hit === document.documentElement ? { ...meant, element: document.documentElement } : meant;
  if (clicks !== null) arm(target, "pointer", clicks, spot !== "anywhere");
  const isTouch = navigator.maxTouchPoints > 0 && matchMedia("(pointer: coarse)").matches;
  return { ...aim, isTouch, hit: lineage(hit).map(idOf), tag: tagOf(hit) };
}
