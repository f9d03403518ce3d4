// Waiting for the DOM to go quiet, by watching it.

import { changeCount, observe } from "./watch.js";

/** A page that changes on every frame will not stop. */
const LONGEST_CHURN_MS = 200;
/** A longer animation is decoration, not something arriving. */
const LONGEST_ANIMATION_MS = 600;
/** A tab in the background gets no frames. */
const FRAME_MS = 40;
const REVEALING = /^(opacity|transform|translate|scale|visibility|(max)?([hH]eight|[wW]idth)|left|right|top|bottom|margin.*|clipPath)$/;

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

/** Animations that will soon have shown or hidden something. */
function arriving() {
  return document.getAnimations().filter(({ effect, playState }) => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return false;
    const { endTime, localTime } = effect.getComputedTiming();
    const reveals = effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => REVEALING.test(property)));
    return reveals && Number(endTime) - Number(localTime) < LONGEST_ANIMATION_MS && !!effect.target?.textContent?.trim();
  });
}

/** Resolves after a frame in which nothing changed. */
export async function quiet() {
  observe(document);
  const start = performance.now();
  let limit = LONGEST_CHURN_MS;
  for (let count = -1; count !== changeCount() && performance.now() - start < limit; ) {
    count = changeCount();
    await nextFrame();
    const animations = limit === LONGEST_CHURN_MS ? arriving() : [];
    if (animations.length) {
      const overdue = new Promise((resolve) => setTimeout(resolve, LONGEST_ANIMATION_MS));
      await Promise.race([Promise.allSettled(animations.map((animation) => animation.finished)), overdue]);
      [count, limit] = [-1, performance.now() - start + LONGEST_CHURN_MS / 2];
    }
  }
}

export async function parsed() {
  if (document.readyState === "loading") await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve, { once: true }));
}
