// Waiting for the DOM to go quiet, by watching it.

import { hasContent } from "./dom.js";
import { FAINTEST } from "./sight.js";
import { changes, observe } from "./watch.js";

/** A page that changes on every frame will not stop. */
const LONGEST_CHURN_MS = 200;
/** A longer animation is decoration, not something arriving. */
const LONGEST_ANIMATION_MS = 600;
/** For one whose element cannot be seen yet. */
const LONGEST_ENTRANCE_MS = 2000;
/** A tab in the background gets no frames. */
const FRAME_MS = 40;

/** The browser tells of a download only some time after the page has asked for it. */
let downloadRequested = false;
Reflect.get(globalThis, "navigation")?.addEventListener("navigate", (/** @type {{ downloadRequest: string | null }} */ event) => {
  downloadRequested ||= event.downloadRequest !== null;
});

export function takeDownloadRequest() {
  const requested = downloadRequested;
  downloadRequested = false;
  return requested;
}

/** @param {number} [patience] how long to wait for one, in ms */
export function nextFrame(patience = FRAME_MS) {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, patience);
  });
}

/** @param {Animation} animation */
function animated({ effect }) {
  return effect instanceof KeyframeEffect && !effect.pseudoElement ? effect.target : null;
}

/** @param {Animation} animation */
function isShort(animation) {
  const [length, element] = [Number(animation.effect?.getComputedTiming().endTime), animated(animation)];
  return length <= LONGEST_ANIMATION_MS || (length <= LONGEST_ENTRANCE_MS && !!element && Number(getComputedStyle(element).opacity) < FAINTEST);
}

/** Takes short animations to their end, rather than waiting for it. Tells whether one was of content. */
function finishAnimations() {
  const short = document.getAnimations().filter((animation) => animation.playState === "running" && animation.playbackRate !== 0 && isShort(animation));
  for (const animation of short) animation.finish();
  return short.map(animated).some((element) => element && hasContent(element));
}

/** Resolves after a frame in which nothing changed. */
export async function quiet() {
  observe(document);
  const start = performance.now();
  finishAnimations();
  let news;
  do {
    news = changes.news;
    await nextFrame();
  } while ((finishAnimations() || news !== changes.news) && performance.now() - start < LONGEST_CHURN_MS);
}

export async function parsed() {
  if (document.readyState === "loading") await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve, { once: true }));
}
