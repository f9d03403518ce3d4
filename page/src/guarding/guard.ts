// The last check: as each input event arrives, before any listener of the page sees it.

import { changes } from "../dom/changes.ts";
import { nextFrame } from "../waiting/quiet.ts";
import { KEY_EVENTS, KeyGuard } from "./keys.ts";
import { FOCUS_EVENTS, POINTER_EVENTS, PointerGuard } from "./pointer.ts";
import type { Meant } from "./unchanged.ts";

/** A guard that nobody lifts must not lock a person out of their own tab. It counts from the last event let through. */
const LONGEST_GUARD_MS = 10_000;
/** The browser may hold back the click of a tap, to see whether a second tap follows. */
const TAP_DELAY_MS = 400;
const TAP_POLL_MS = 10;

let guard: PointerGuard | KeyGuard | undefined;
let deadline = 0;
/** The first frame after the last event that was let through. */
let frame: Promise<number> | undefined;

/** Runs when the document starts, so as to come before the page's listeners. */
export function listenFirst() {
  // A listener for `touchstart` that is not passive would slow the page's scrolling.
  for (const type of [...POINTER_EVENTS, ...FOCUS_EVENTS, ...KEY_EVENTS])
    addEventListener(type, inspect, { capture: true, passive: type === "touchstart" });
}

/**
 * @param target none in a frame that the input is not meant for
 * @param anyPart the pointer may land on a control inside the element
 */
export function arm(target: Meant | undefined, input: "pointer" | "text", clicks: number, anyPart = false) {
  disarm();
  const armed = (guard = input === "text" ? new KeyGuard(target) : new PointerGuard(target, clicks, anyPart));
  if (armed instanceof PointerGuard) changes.listener = (records) => armed.noteChanges(records);
  deadline = performance.now() + LONGEST_GUARD_MS;
}

let lastCharacters = 0;

/** How many characters the last keys entered. */
export function charactersEntered() {
  return lastCharacters;
}

export function disarm(): Delivery {
  const delivery = guard?.delivery() ?? "done";
  if (guard instanceof KeyGuard) lastCharacters = guard.characters;
  guard = frame = changes.listener = undefined;
  return delivery;
}

/** Lifts the guard once the click that follows a tap has come, or will not. */
export async function disarmAfterTap() {
  const end = performance.now() + TAP_DELAY_MS;
  while (guard instanceof PointerGuard && guard.awaitsTapClick() && performance.now() < end)
    await new Promise((resolve) => setTimeout(resolve, TAP_POLL_MS));
  return { frame, delivery: disarm() };
}

/** Lifts the guard for the rest of a drag, if the press got through. */
export function endPress() {
  return guard?.delivery() === "done" && disarm() === "done";
}

function inspect(event: Event) {
  if (!guard || !event.isTrusted || KEY_EVENTS.includes(event.type) !== guard instanceof KeyGuard) return;
  if (performance.now() > deadline) return void disarm();
  if (guard.admits(event)) {
    deadline = performance.now() + LONGEST_GUARD_MS;
    frame = nextFrame();
    return;
  }
  if (event.type !== "touchstart") event.preventDefault();
  event.stopImmediatePropagation();
}
