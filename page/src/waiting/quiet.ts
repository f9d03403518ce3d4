// Waiting for the DOM to go quiet, by watching it.

import { hasContent } from "../dom/elements.ts";
import { FAINTEST } from "../dom/visibility.ts";
import { changes, hasChanged, observe, seen } from "../dom/changes.ts";

/** A page that changes on every frame will not stop. */
const LONGEST_CHURN_MS = 200;
/** The most time that one action skips. Nothing this short is a chance that a person could take. */
const MOST_SKIPPED_MS = 600;
/** How long content may take to fade in. That is waited for, since the same animation may take it away again. */
const LONGEST_ENTRANCE_MS = 2000;
/** A tab in the background gets no frames. */
const FRAME_MS = 40;

/** The browser tells of a download only some time after the page has asked for it. */
let downloadRequested = false;
Reflect.get(globalThis, "navigation")?.addEventListener("navigate", (event: { downloadRequest: string | null }) => {
  downloadRequested ||= event.downloadRequest !== null;
});

export function takeDownloadRequest() {
  const requested = downloadRequested;
  downloadRequested = false;
  return requested;
}

let ownFrameRequests = 0;

function requestFrame(callback: () => void) {
  ownFrameRequests++;
  return requestAnimationFrame(callback);
}

/** How many frames the page has asked for. Requests are numbered in one series, whichever world makes them. */
function pageFrameRequests() {
  const number = requestFrame(() => {});
  cancelAnimationFrame(number);
  return number - ownFrameRequests;
}

/**
 * Resolves just after the next frame, with the count of changes as that began.
 * @param patience how long to wait for one, in ms
 */
export function nextFrame(patience = FRAME_MS) {
  const now = changes.news;
  return new Promise<number>((resolve) => {
    requestFrame(() => setTimeout(resolve, 0, changes.news));
    setTimeout(resolve, patience, now);
  });
}

/** The page's count of frame requests when it had last settled. A loop that asks for each frame moves it too. */
let settledFrameRequests = 0;

/** Whether the input has changed nothing and asked for no frame, so that the next could show nothing new. */
async function hadNoEffect() {
  const isUntouched = () => !hasChanged(seen.reading) && pageFrameRequests() === settledFrameRequests;
  if (!isUntouched()) return false;
  // Tasks that the input has queued come first.
  await new Promise((resolve) => setTimeout(resolve));
  return isUntouched();
}

function animated({ effect }: Animation) {
  return effect instanceof KeyframeEffect && !effect.pseudoElement ? effect.target : null;
}

function lengthOf({ effect }: Animation) {
  return Number(effect?.getComputedTiming().endTime);
}

function runningAnimations() {
  return document
    .getAnimations()
    .filter((animation) => animation.playState === "running" && animation.playbackRate > 0);
}

/** Whether it is bringing in content that cannot be seen yet. */
function isEntrance(animation: Animation) {
  const element = animated(animation);
  const isYoung =
    Number(animation.currentTime) < LONGEST_ENTRANCE_MS &&
    Number(animation.effect?.getComputedTiming().delay) < LONGEST_ENTRANCE_MS;
  if (!element || !isYoung || lengthOf(animation) === Infinity || Number(getComputedStyle(element).opacity) >= FAINTEST)
    return false;
  return (
    (animation.effect as KeyframeEffect).getKeyframes().some(({ opacity }) => Number(opacity) >= FAINTEST) &&
    hasContent(element)
  );
}

/** Takes short animations to their end, rather than waiting for it. Tells whether one was of content. */
function finishAnimations(time: { skipped: number }) {
  const left = (animation: Animation) => lengthOf(animation) - Number(animation.currentTime);
  const short = runningAnimations().filter(
    (animation) => lengthOf(animation) <= MOST_SKIPPED_MS && time.skipped + left(animation) <= MOST_SKIPPED_MS,
  );
  const ofContent = short.map(animated).some((element) => element && hasContent(element));
  time.skipped += Math.max(0, ...short.map(left));
  for (const animation of short) animation.finish();
  return ofContent;
}

/**
 * Resolves after a frame in which nothing changed, and nothing was still on its way in.
 * @param frame the first after an input's last event, which is often drawn before eref comes to ask
 */
export async function quiet(frame?: Promise<number>) {
  observe(document);
  const start = performance.now();
  const time = { skipped: 0 };
  if (frame && (await hadNoEffect())) return;
  // The page hears of an animation's end only in a later frame.
  if (runningAnimations().length) frame = undefined;
  finishAnimations(time);
  for (;;) {
    const news = frame ? await frame : changes.news;
    if (!frame) await nextFrame();
    frame = undefined;
    const isChanging = finishAnimations(time) || news !== changes.news;
    const waited = performance.now() - start;
    const isEntering = () => waited < LONGEST_ENTRANCE_MS && runningAnimations().some(isEntrance);
    if (!(isChanging && waited < LONGEST_CHURN_MS) && !isEntering()) break;
  }
  settledFrameRequests = pageFrameRequests();
}

export async function parsed() {
  if (document.readyState === "loading")
    await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve, { once: true }));
}

/** Waits until an element has stopped moving, as one in a popup that slides in has not. */
export async function atRest(element: Element) {
  const isMoving = (animation: Animation) =>
    lengthOf(animation) < LONGEST_ENTRANCE_MS && !!animated(animation)?.contains(element);
  const end = performance.now() + LONGEST_ENTRANCE_MS;
  while (runningAnimations().some(isMoving) && performance.now() < end) await nextFrame();
}
