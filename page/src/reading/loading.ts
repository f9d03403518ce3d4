// Whether the page has yet to draw what it is going to show.

import { lineage } from "../dom/elements.ts";
import { isShown } from "../dom/visibility.ts";
import { CONTROL } from "../dom/flags.ts";

/** A sign of loading that has stood for longer is a part of the page. */
const LONGEST_LOADING_MS = 6000;
/** A page with scripts that has shown nothing for this long may have nothing to show. */
const LONGEST_BLANK_MS = 2500;
/** A spinner in a smaller share of the window stands for one widget, not for the view. */
const VIEW_SHARE = 0.25;
/** A few words, such as "Loading…", may go with a spinner. */
const LONGEST_CAPTION = 30;

const firstSeen: WeakMap<Element, number> = new WeakMap();

export function isLoading(nodes: TreeNode[]) {
  const isBlank = !nodes.some((node) => node[4] || node[3] & CONTROL || node[1] === "iframe");
  const spinners = [...document.querySelectorAll("[role=progressbar]:not([aria-valuenow])"), ...endlessAnimations()];
  const signs = [...document.querySelectorAll("[aria-busy=true]"), ...spinners.filter(standsInEmptyView)];
  const isYoung = (sign: Element) => ageOf(sign) < LONGEST_LOADING_MS;
  const mayDraw = isBlank && document.scripts.length > 0 && !document.querySelector("canvas,embed,video");
  return (
    signs.filter(isShown).filter(isYoung).length > 0 || (mayDraw && ageOf(document.documentElement) < LONGEST_BLANK_MS)
  );
}

function ageOf(element: Element) {
  const since = firstSeen.get(element) ?? performance.now();
  firstSeen.set(element, since);
  return performance.now() - since;
}

function endlessAnimations() {
  const endless = document.getAnimations().filter(({ effect }) => effect?.getComputedTiming().endTime === Infinity);
  return endless.flatMap(({ effect }) => (effect instanceof KeyframeEffect && effect.target) || []).slice(0, 8);
}

function standsInEmptyView(spinner: Element) {
  const isView = (box: Element) => box.clientWidth * box.clientHeight > innerWidth * innerHeight * VIEW_SHARE;
  const view = lineage(spinner).find((box) => box !== spinner && isView(box));
  return (
    view instanceof HTMLElement &&
    view.innerText.trim().length <= LONGEST_CAPTION &&
    !view.querySelector("button,input,a")
  );
}
