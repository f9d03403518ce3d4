// Waiting for the DOM to go quiet, by watching it.

import { hasContent } from "./dom.js";
import { changes, observe } from "./watch.js";

/** A page that changes on every frame will not stop. */
const LONGEST_CHURN_MS = 200;
/** A longer animation is decoration, not something arriving. */
const LONGEST_ANIMATION_MS = 600;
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

/** Takes short animations to their end, rather than waiting for it. Tells whether one was of content. */
function finishAnimations() {
  const short = document.getAnimations().filter(({ effect, playState, playbackRate }) => {
    return playState === "running" && playbackRate !== 0 && Number(effect?.getComputedTiming().endTime) <= LONGEST_ANIMATION_MS;
  });
  for (const animation of short) animation.finish();
  return short.some(({ effect }) => effect instanceof KeyframeEffect && !effect.pseudoElement && !!effect.target && hasContent(effect.target));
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
