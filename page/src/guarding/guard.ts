// The last check: as each input event arrives, before any listener of the page sees it.

import { reaches } from "../pointing/aim.ts";
import { elementAt, focusedElement, holds } from "../dom/elements.ts";
import { changes } from "../dom/changes.ts";
import type { pledge } from "./unchanged.ts";

const CLICK_EVENTS = ["click", "auxclick", "contextmenu"];
const POINTER_EVENTS = [
  "pointerdown",
  "touchstart",
  "mousedown",
  "pointerup",
  "touchend",
  "mouseup",
  ...CLICK_EVENTS,
  "dblclick",
];
const TEXT_EVENTS = ["keydown", "beforeinput"];
const MODIFIER_KEYS = ["Control", "Meta", "Alt", "Shift"];
/** A guard that nobody lifts must not lock a person out of their own tab. It counts from the last event let through. */
const LONGEST_WATCH_MS = 10_000;
/** The browser may hold back the click of a tap, to see whether a second tap follows. */
const TAP_DELAY_MS = 400;

/**
 * - `waiting`: no event has arrived.
 * - `blocked`: the first one was stopped, so nothing happened and the action can be tried again.
 * - `pressed`: the page has the press, but not yet the click.
 * - `unanswered`: it has the press and showed no reaction. Then the element changed, and the click was stopped.
 * - `interrupted`: the same, but it did react.
 * - `halved`: it has the first click of two. Then the element changed, and the second was stopped.
 * - `cut`: it has some keys. Then the element lost the focus or became another, and the rest were stopped.
 * - `done`: it has all of it.
 */
export type Verdict = "waiting" | "blocked" | "pressed" | "unanswered" | "interrupted" | "halved" | "cut" | "done";
export type Pledge = NonNullable<ReturnType<typeof pledge>>;
export interface Watch {
  /** None in a frame that the input is not meant for. */
  pledge: Pledge | undefined;
  input: "pointer" | "text";
  /** How many are to come in all. */
  clicks: number;
  clicked: number;
  /** How often the button has come up. */
  released: number;
  /** The pointer may land on a control inside the element. */
  anyPart: boolean;
  until: number;
  verdict: Verdict;
  /** The last one let through. */
  event?: Event;
  /** The page changed in answer to it. */
  reacted?: boolean;
  /** That answer changed or moved the element. */
  ownDoing?: boolean;
  /** Some text of the page has changed, and not only the value of a field. */
  reworded?: boolean;
  /** A key that can do more than edit text has been let through. */
  mayHaveSubmitted?: boolean;
  touchStart?: Event;
  touchEnd?: Event;
}

let watch: Watch | undefined;

const rewording = new MutationObserver(() => {
  if (watch) watch.reworded = true;
});

/** Runs when the document starts, so as to come before the page's listeners. */
export function listenFirst() {
  // A listener for `touchstart` that is not passive would slow the page's scrolling.
  for (const type of [...POINTER_EVENTS, ...TEXT_EVENTS])
    addEventListener(type, inspect, { capture: true, passive: type === "touchstart" });
}

export function arm(pledge: Pledge | undefined, input: "pointer" | "text", clicks: number, anyPart: boolean = false) {
  watch = {
    pledge,
    input,
    clicks,
    clicked: 0,
    released: 0,
    anyPart,
    until: performance.now() + LONGEST_WATCH_MS,
    verdict: "waiting",
  };
  changes.listener = noteReaction;
  if (pledge && input === "pointer")
    rewording.observe(pledge.element.getRootNode(), { subtree: true, childList: true, characterData: true });
}

export function disarm(): Verdict {
  const ended = watch;
  watch = changes.listener = undefined;
  rewording.disconnect();
  // A page that counts presses itself may answer the second before its click.
  if (ended?.verdict === "halved" && ended.released >= ended.clicks) return "done";
  // A press that the page answered, as a menu does, needs no click after it. Nor does a tap or a drag.
  return !ended || (ended.verdict === "pressed" && (ended.ownDoing || ended.touchEnd || !ended.clicks))
    ? "done"
    : ended.verdict;
}

/** Resolves once the click that follows a tap has come, or will not. */
export async function tapEnded() {
  const start = performance.now();
  const isDue = () =>
    watch?.verdict === "pressed" &&
    watch.touchEnd?.defaultPrevented === false &&
    !watch.touchStart?.defaultPrevented &&
    performance.now() - start < TAP_DELAY_MS;
  // oxlint-disable-next-line no-await-in-loop
  while (isDue()) await new Promise((resolve) => setTimeout(resolve, 10));
}

/** Lifts the guard for the rest of a drag, if the press got through. */
export function endPress() {
  return watch?.verdict === "pressed" && disarm() === "done";
}

/** Mutations are delivered right after each listener, so one that comes during an event is the page's answer to it. */
function noteReaction() {
  if (watch?.input !== "pointer" || !watch.event?.eventPhase || !watch.pledge) return;
  watch.reacted = true;
  watch.ownDoing ||= !watch.pledge.holdsNow() || !landsOn(watch, watch.event);
}

function inspect(event: Event) {
  if (!watch || !event.isTrusted || TEXT_EVENTS.includes(event.type) !== (watch.input === "text")) return;
  if (performance.now() > watch.until) return void disarm();
  const isOpen = watch.verdict === "waiting" || watch.verdict === "pressed" || watch.verdict === "done";
  if (isOpen && (watch.input === "text" ? admitsKey : admitsPointer)(watch, event)) {
    watch.event = event;
    watch.until = performance.now() + LONGEST_WATCH_MS;
    return;
  }
  if (event.type !== "touchstart") event.preventDefault();
  event.stopImmediatePropagation();
}

function landsOn({ pledge, anyPart }: Watch, event: Event) {
  const { clientX, clientY } = event instanceof MouseEvent ? event : (event as TouchEvent).changedTouches[0];
  return !!pledge && reaches(pledge.element, elementAt(clientX, clientY), anyPart);
}

function admitsPointer(current: Watch, event: Event) {
  const { pledge, verdict, ownDoing, clicked } = current;
  if (verdict === "done") return true;
  const lands = !!pledge && landsOn(current, event);
  // A press may change its own element, as when "Select" becomes "Selected", or a field beside it, as a stepper does.
  const passes =
    lands && (pledge.holdsNow() || (ownDoing && (pledge.keepsContext() || !(current.reworded || clicked))));
  // If it took the element away, the click goes to what was around it.
  if (passes || (!lands && ownDoing && !clicked && (event.type === "click" || event.type === "touchend"))) {
    if (event.type === "touchstart") current.touchStart = event;
    if (event.type === "touchend") current.touchEnd = event;
    if (CLICK_EVENTS.includes(event.type)) current.clicked++;
    if (event.type === "mouseup") current.released++;
    current.verdict = current.clicked && current.clicked >= current.clicks ? "done" : "pressed";
    return true;
  }
  if (verdict === "waiting") current.verdict = "blocked";
  else if (clicked) current.verdict = "halved";
  // What the press itself opened must not get the release, but that is no failure.
  else if ((lands || !ownDoing) && !current.touchEnd) current.verdict = current.reacted ? "interrupted" : "unanswered";
  return false;
}

function admitsKey(current: Watch, event: Event) {
  const key = event instanceof KeyboardEvent ? event.key : undefined;
  // A held key does nothing by itself, and must not count as the start of the input.
  if (MODIFIER_KEYS.includes(key ?? "")) return true;
  // What Enter or Backspace goes on to do belongs to its `keydown`, wherever that has moved the focus.
  const isSequel =
    event instanceof InputEvent &&
    event.inputType !== "insertText" &&
    (!current.pledge || current.event?.type === "keydown");
  if (isSequel) return true;
  const focused = focusedElement();
  if (current.pledge && focused instanceof HTMLElement && rendersAnew(current.pledge.element, focused))
    current.pledge = { ...current.pledge, element: focused };
  const { pledge, verdict } = current;
  const hasFocus = !!pledge && !!focused && (holds(pledge.element, focused) || isPartOf(pledge.element, focused));
  // Typing often changes the text around a field. That is checked again only once a key may have submitted it.
  const isSame = () =>
    verdict === "waiting"
      ? pledge?.holdsNow()
      : !current.mayHaveSubmitted || key === undefined || pledge?.keepsContext();
  const passes = hasFocus && !!isSame();
  if (passes)
    current.mayHaveSubmitted ||=
      key !== undefined && (focused.matches(":read-only") || (key === "Enter" && focused.localName === "input"));
  current.verdict = passes ? "done" : verdict === "waiting" ? "blocked" : "cut";
  return passes;
}

/** The body has the focus when nothing else has. */
function isPartOf(element: Element, focused: Element) {
  return holds(focused, element) && (focused !== document.body || document.body.isContentEditable);
}

/** Whether the page has replaced a field with a copy of it. */
export function rendersAnew(field: Element, focused: Element) {
  const [was, now] = [field, focused] as HTMLInputElement[];
  return (
    !was.isConnected &&
    was.localName === now.localName &&
    was.name === now.name &&
    was.id === now.id &&
    !!was.value &&
    was.value === now.value
  );
}
