// Waiting for the DOM to go quiet, by watching it.

import { hasContent } from "../dom/elements.ts";
import { FAINTEST } from "../dom/visibility.ts";
import { changes, observe } from "../dom/changes.ts";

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

/** @param patience how long to wait for one, in ms */
export function nextFrame(patience: number = FRAME_MS) {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, patience);
  });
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

/** Resolves after a frame in which nothing changed, and nothing was still on its way in. */
export async function quiet() {
  observe(document);
  const start = performance.now();
  const time = { skipped: 0 };
  finishAnimations(time);
  for (;;) {
    const news = changes.news;
    await nextFrame();
    const isChanging = finishAnimations(time) || news !== changes.news;
    const waited = performance.now() - start;
    if (!(
      (isChanging && waited < LONGEST_CHURN_MS) ||
      (waited < LONGEST_ENTRANCE_MS && runningAnimations().some(isEntrance))
    ))
      return;
  }
}

export async function parsed() {
  if (document.readyState === "loading")
    await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve, { once: true }));
}
