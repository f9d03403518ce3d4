// A routine works one control in several moves. It decides here, where the page can be seen, and yields each move
// to the Rust side, which sends it as real input, waits for the page, and resumes it with the guard's verdict.

import { aimAt, reaches } from "../pointing/aim.ts";
import { elementAt, focusedElement, holds, lineage } from "../dom/elements.ts";
import { arm, disarm, type Pledge } from "../guarding/guard.ts";
import { nextFrame } from "../waiting/quiet.ts";
import { hasClassWord } from "../reading/wrappers.ts";
import { intersect, overlaps, plainBox, viewportSight } from "../dom/visibility.ts";

export type Moves<T> = AsyncGenerator<Move, T, string>;

/** A page that redraws under the pointer gets this many tries. */
const MOST_TRIES = 5;
/** How long a popup may take to open, shut or come to rest. */
export const POPUP_MS = 700;
/** Where in a box to try, as shares of its width and height. The right end is where a clear button appears. */
const PLACES = [
  [0.5, 0.5],
  [0.75, 0.5],
  [0.25, 0.5],
  [0.85, 0.8],
  [0.04, 0.5],
  [0.5, 0.12],
  [0.5, 0.88],
  [0.96, 0.5],
];

/** Ends a routine early. */
export class Stop extends Error {
  reason: Failure | Refusal;
  constructor(reason: Failure | Refusal) {
    super();
    this.reason = reason;
  }
}

/**
 * The routine under way. `pledge` stands for the record that was meant until the first input has reached it;
 * from then on the routine itself changes what that record says.
 */
let underWay:
  | {
      moves: Moves<Note | void>;
      pledge: Pledge | undefined;
      original: Pledge | undefined;
      script?: () => void;
      note?: Note;
    }
  | undefined;

export function beginRoutine(moves: Moves<Note | void>, pledge: Pledge | undefined) {
  underWay = { moves, pledge, original: pledge };
  return resumeRoutine("");
}

/**
 * The next move, or how the routine ended.
 * @param verdict on the last move
 */
export async function resumeRoutine(verdict: string): Promise<Turn> {
  const routine = underWay;
  if (!routine) return { refusal: { problem: "changed" } };
  disarm();
  if (verdict && verdict !== "blocked") routine.pledge = undefined;
  try {
    const { done, value } = await routine.moves.next(verdict);
    return done ? { done: wellFormed(value ?? routine.note ?? null) } : { move: { ...value, note: routine.note } };
  } catch (stop) {
    if (!(stop instanceof Stop)) throw stop;
    return "problem" in stop.reason ? { refusal: stop.reason } : { failure: wellFormed(stop.reason) };
  }
}

/** Half of a surrogate pair cannot be read as JSON. */
function wellFormed<T>(facts: T): T {
  return JSON.parse(
    JSON.stringify(facts, (_, value) => (typeof value === "string" ? value.slice(0, 1000).toWellFormed() : value)),
  );
}

/** Leaves a note that reaches the reply even if a later move takes the page away. */
export function leaveNote(note: Note) {
  if (underWay) underWay.note = wellFormed(note);
}

/** Whether the record still reads as it did when the routine began. */
export function keepsRecord() {
  return underWay?.original?.keepsContext() ?? true;
}

/** Runs what `byScript` has left, once the Rust side watches the page. */
export function runRoutineScript() {
  if (!underWay?.script || underWay.pledge?.keepsContext() === false) return false;
  underWay.script();
  return true;
}

/** A move that needs no real input. */
export async function* byScript(script: () => void, isLast: boolean = false): Moves<void> {
  if (underWay) underWay.script = script;
  if ((yield { kind: "script", isLast }) === "blocked") throw new Stop({ problem: "changed" });
}

/** Lets the next input through only if it lands on `element`, which still reads as it does now. */
function guardInput(element: Element, input: "pointer" | "text", clicks: number) {
  const first = underWay?.pledge;
  const words = element.textContent;
  const keepsContext = () => first?.keepsContext() ?? true;
  // Focus often changes a field's placeholder, and with it its name.
  const holdsNow = () => element.isConnected && keepsContext() && (input === "text" || element.textContent === words);
  arm({ element: element as HTMLElement, holdsNow, keepsContext }, input, clicks);
}

/**
 * Waits until `look` finds something.
 * @param patience in ms
 */
export async function until<T>(look: () => T, patience: number = POPUP_MS) {
  const end = performance.now() + patience;
  let found = look();
  // Counting frames too keeps a busy machine from running out of time before the page has had a turn.
  for (let frames = 0; !found && (performance.now() < end || frames < patience / 60); frames++) {
    await nextFrame();
    found = look();
  }
  return found;
}

/** Waits until an element has stopped moving. */
export async function atRest(element: Element) {
  const place = () => Object.values(plainBox(element)).join();
  const isAnimated = () =>
    lineage(element).some((box) =>
      box
        .getAnimations()
        .some((it) => it.playState === "running" && Number(it.effect?.getComputedTiming().endTime) < POPUP_MS * 2),
    );
  let last = "";
  await until(() => last === (last = place()) && !isAnimated(), POPUP_MS * 2);
}

/** Whether a click on `hit` would do something else than work `element`, such as remove a tag. */
function isSideControl(element: Element, hit: Element) {
  const line = lineage(hit);
  const isOwn = (part: Element) =>
    part.matches("button,a[href],[role=button],[role=checkbox],[role=radio]") ||
    hasClassWord(part, /^(close|remove|delete|clear|checkbox|radio)$/);
  return line
    .slice(0, line.indexOf(element))
    .some((part) => isOwn(part) && plainBox(part).width < plainBox(element).width * 0.7);
}

/** @param part where to try first */
function freeSpot(element: Element, part: Element, places: number[][]) {
  const { view } = viewportSight();
  for (const box of [part, element].map(plainBox).filter((it) => overlaps(it, view))) {
    const { left, top, right, bottom } = intersect(box, view);
    for (const [across, down] of places) {
      const [x, y] = [Math.floor(left + (right - left) * across), Math.floor(top + (bottom - top) * down)];
      const hit = elementAt(x, y);
      if (hit && holds(element, hit) && !isSideControl(element, hit))
        return { x, y, hit: reaches(element, hit) ? element : hit };
    }
  }
  return undefined;
}

/** A spot at which the pointer is on `element`, scrolling if it must. */
export async function spotOn(element: Element, part: Element = element, places: number[][] = PLACES) {
  await atRest(element);
  let spot = freeSpot(element, part, places);
  for (const block of ["nearest", "center"] as const) {
    if (spot || !element.isConnected) break;
    part.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    await nextFrame();
    await atRest(element);
    spot = freeSpot(element, part, places);
  }
  spot ??= await until(() => freeSpot(element, part, places));
  if (spot) return spot;
  const refusal = element.isConnected ? aimAt(element) : undefined;
  throw new Stop(refusal && "problem" in refusal ? refusal : { problem: "changed" });
}

/** Clicks at a point whose element has just been looked up. False if the guard stopped it. */
export async function* clickSpot(
  { x, y, hit }: { x: number; y: number; hit: Element },
  { count = 1, isLast = false }: { count?: number; isLast?: boolean } = {},
): Moves<boolean> {
  guardInput(hit, "pointer", count);
  return !/blocked|unanswered/.test(yield { kind: "click", at: { x, y }, count, isLast });
}

/** `isLast` says that the click may finish the job by taking the page away. */
export async function* clickOn(
  element: Element,
  how: { part?: Element; places?: number[][]; count?: number; isLast?: boolean } = {},
): Moves<void> {
  const words = element.textContent;
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const spot = await spotOn(element, how.part, how.places);
    // Scrolling a virtual list can give the element to another row.
    if (element.textContent !== words || underWay?.pledge?.keepsContext() === false) break;
    if (yield* clickSpot(spot, how)) return;
  }
  throw new Stop({ problem: "changed" });
}

/** Only the press is guarded, as a handle that never hears of the release would go on following the pointer. */
export async function* dragFrom({ x, y, hit }: Spot & { hit: Element }, to: Spot): Moves<void> {
  guardInput(hit, "pointer", 0);
  if ((yield { kind: "drag", from: { x, y }, to, isLast: false }) === "blocked") throw new Stop({ problem: "changed" });
}

export function hasFocus(element: Element) {
  const focused = focusedElement();
  return (
    !!focused &&
    (holds(element, focused) ||
      (focused !== document.body && holds(focused, element)) ||
      (focused === document.body && element === focused))
  );
}

export function giveFocus(element: HTMLElement) {
  if (!hasFocus(element)) element.focus({ preventScroll: true });
  if (!hasFocus(element)) throw new Stop({ problem: "unfocusable" });
}

/**
 * Sends a key or text to the element that has the focus. Unless `settles`, the next move follows at once.
 * @returns false if the focus left while the key was down, so that its character did not arrive
 */
export async function* sendTo(
  element: Element,
  input: { key: string } | { text: string } | { typed: string },
  { settles = true, isLast = false }: { settles?: boolean; isLast?: boolean } = {},
): Moves<boolean> {
  guardInput(element, "text", 0);
  const verdict = yield { kind: "keyboard", input, settles, isLast };
  if (verdict === "blocked") throw new Stop({ problem: "changed" });
  return verdict !== "cut";
}
