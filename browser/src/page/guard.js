// The last check: as each input event arrives, before any listener of the page sees it.

import { reaches } from "./aim.js";
import { elementAt, focusedElement, holds } from "./dom.js";
import { changes } from "./watch.js";

const POINTER_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const TEXT_EVENTS = ["keydown", "beforeinput"];
/** A guard that nobody lifts must not lock a person out of their own tab. */
const LONGEST_WATCH_MS = 10_000;

/**
 * - `waiting`: no event has arrived.
 * - `blocked`: the first one was stopped, so nothing happened and the action can be tried again.
 * - `pressed`: the page has the press, but not yet the click.
 * - `interrupted`: it has the press, then the element changed, and the click was stopped.
 * - `done`: it has all of it.
 * @typedef {"waiting" | "blocked" | "pressed" | "interrupted" | "done"} Verdict
 * @typedef {NonNullable<ReturnType<typeof import("./claim.js").pledge>>} Pledge
 * @typedef {object} Watch
 * @property {Pledge | undefined} pledge none in a frame that the input should only pass through
 * @property {string[]} events
 * @property {number} clicksLeft
 * @property {number} until
 * @property {Verdict} verdict
 * @property {Event} [event] the last one let through
 * @property {boolean} [reacted] the page changed in answer to it
 * @property {boolean} [ownDoing] that answer changed or moved the element
 */

/** @type {Watch | undefined} */
let watch;

/** Runs when the document starts, so as to come before the page's listeners. */
export function listenFirst() {
  for (const type of [...POINTER_EVENTS, ...TEXT_EVENTS]) addEventListener(type, inspect, true);
}

/** @param {Pledge | undefined} pledge @param {"pointer" | "text"} input @param {number} clicks */
export function arm(pledge, input, clicks) {
  const events = input === "pointer" ? POINTER_EVENTS : TEXT_EVENTS;
  watch = { pledge, events, clicksLeft: clicks, until: performance.now() + LONGEST_WATCH_MS, verdict: "waiting" };
  changes.listener = noteReaction;
}

/** @returns {Verdict} */
export function disarm() {
  const ended = watch;
  watch = changes.listener = undefined;
  // A press that the page answered, as a menu does, needs no click after it.
  return !ended || (ended.verdict === "pressed" && (ended.ownDoing || !ended.clicksLeft)) ? "done" : ended.verdict;
}

/** Lifts the guard for the rest of a drag, if the press got through. */
export function endPress() {
  return watch?.verdict === "pressed" && disarm() === "done";
}

/** Mutations are delivered right after each listener, so one that comes during an event is the page's answer to it. */
function noteReaction() {
  if (!watch?.event?.eventPhase || !watch.pledge) return;
  watch.reacted = true;
  watch.ownDoing ||= !watch.pledge.holdsNow() || !landsOn(watch.pledge.element, watch.event);
}

/** @param {Element} element @param {Event} event */
function landsOn(element, event) {
  if (event instanceof MouseEvent) return reaches(element, elementAt(event.clientX, event.clientY));
  const focused = focusedElement();
  return !!focused && (holds(element, focused) || holds(focused, element));
}

/** @param {Event} event */
function inspect(event) {
  if (!watch || !event.isTrusted || !watch.events.includes(event.type) || watch.verdict === "done") return;
  if (performance.now() > watch.until) return void disarm();
  if (admits(watch, event)) {
    watch.event = event;
    if (event.type === "click" || event.type === "auxclick" || event.type === "contextmenu") watch.clicksLeft--;
    watch.verdict = event instanceof MouseEvent && (watch.clicksLeft > 0 || event.type.endsWith("down")) ? "pressed" : "done";
  } else {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/** @param {Watch} current @param {Event} event */
function admits(current, event) {
  const { pledge, verdict } = current;
  if (verdict === "blocked" || verdict === "interrupted") return false;
  const lands = !!pledge && landsOn(pledge.element, event);
  if (lands && pledge.holdsNow()) return true;
  if (verdict === "pressed" && current.ownDoing) {
    // What the press opened must not get the release, nor the next record a second click.
    return event.type === "click" || (lands && pledge.keepsContext());
  }
  // A press that changed nothing can be made again.
  current.verdict = verdict === "waiting" || !current.reacted ? "blocked" : "interrupted";
  return false;
}
