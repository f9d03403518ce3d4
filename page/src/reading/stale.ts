// Finding the elements that may read differently than at the last reading.

import { currentRules, type Rules } from "./rules.ts";
import { changes, fieldState, scrollState, seen, viewportState } from "../dom/changes.ts";

/** These take their name or role from elsewhere in the document, or move with no change to it. */
const UNPREDICTABLE = "[aria-labelledby],[aria-owns],input[list],marquee,animate,animateMotion,animateTransform,set";

export interface Staleness {
  /** Nothing in these can be used again. */
  whole: Set<Node>;
  /**
   * Something in these has changed
   *
   * What the page was like at a reading, in all that no mutation tells of.
   */
  around: Set<Node>;
}

export interface Circumstances {
  rules: Rules;
  /** What any element may depend on. */
  setting: string;
  /** The matches of each of `rules.states`. */
  states: Set<Element>[];
  /** Each picture's size and each label's control. */
  traits: Map<Element, unknown>;
  animations: Map<Animation, string>;
}

let lastCircumstances: Circumstances | undefined;

/**
 * Call once for each reading, before it. `stale` is missing if anything may have changed, and `keeps` tells
 * whether the next call can do better.
 */
export function takeStock(): { stale?: Staleness; keeps: boolean } {
  const [then, now, { records, touched }] = [lastCircumstances, circumstances(), changes];
  lastCircumstances = now;
  Object.assign(changes, { records: now && [], touched: [] });
  if (!then || !now || !records || then.rules !== now.rules || then.setting !== now.setting) return { keeps: !!now };

  const stale: Staleness = { whole: new Set(), around: new Set() };
  /** The elements in which one child may be styled for another that changed. */
  const families: Set<Node | null> = new Set();
  for (const { type, target, addedNodes } of records) {
    markAround(stale, target);
    if (type === "attributes") touched.push(target as Element);
    if (type === "childList") families.add(target);
    for (const node of addedNodes) markWhole(stale, node);
  }
  for (const element of [...touched, ...restyled(then, now), ...setByScript()]) {
    markWhole(stale, element);
    families.add(element.parentNode);
  }
  for (const family of now.rules.afterSibling === ":is()" ? [] : families) {
    for (const child of family instanceof Element ? family.children : [])
      if (child.matches(now.rules.afterSibling)) markWhole(stale, child);
  }
  for (const element of document.querySelectorAll(UNPREDICTABLE)) markAround(stale, element);
  const all = document.getElementsByTagName("*");
  for (let at = 0, element; (element = all[at]); at++) if (element.shadowRoot) markWhole(stale, element);
  return { stale, keeps: true };
}

export function markWhole(stale: Staleness, node: Node) {
  stale.whole.add(node);
  markAround(stale, node);
}

function markAround({ around }: Staleness, node: Node | null) {
  for (; node && !around.has(node); node = node.parentNode) around.add(node);
}

function circumstances(): Circumstances | undefined {
  const rules = currentRules();
  if (!rules) return undefined;
  const fonts = Array.from(document.fonts, (font) => font.status);
  const traits: Circumstances["traits"] = new Map();
  for (const picture of document.querySelectorAll("img"))
    traits.set(picture, `${picture.complete} ${picture.naturalWidth} ${picture.naturalHeight}`);
  for (const video of document.querySelectorAll("video"))
    traits.set(video, `${video.readyState} ${video.videoWidth} ${video.videoHeight}`);
  for (const label of document.querySelectorAll("label")) traits.set(label, label.control);
  return {
    rules,
    setting: [
      location.href,
      document.baseURI,
      document.designMode,
      viewportState(),
      devicePixelRatio,
      fonts,
      rules.media.map((query) => query.matches),
    ].join(),
    states: rules.states.map((state) => new Set(document.querySelectorAll(state))),
    traits,
    animations: new Map(document.getAnimations().map((animation) => [animation, animationState(animation)])),
  };
}

function animationState({ currentTime, playState, effect }: Animation) {
  return `${playState} ${Number(currentTime)} ${playState !== "running" && effect instanceof KeyframeEffect && JSON.stringify(effect.getKeyframes())}`;
}

/** The elements whose states, traits or animations differ. */
function restyled(then: Circumstances, now: Circumstances): Element[] {
  const byState = now.states.flatMap((matches, at) => [...matches.symmetricDifference(then.states[at])]);
  const byTrait = differing(then.traits, now.traits).flatMap((element) => [
    element,
    then.traits.get(element),
    now.traits.get(element),
  ]);
  const byAnimation = differing(then.animations, now.animations).map(
    ({ effect }) => effect instanceof KeyframeEffect && effect.target,
  );
  return [...byState, ...byTrait, ...byAnimation].filter((element) => element instanceof Element);
}

function differing<Key>(then: Map<Key, unknown>, now: Map<Key, unknown>) {
  return [...new Set([...then.keys(), ...now.keys()])].filter((key) => then.get(key) !== now.get(key));
}

/** The fields with another value and the boxes that have scrolled. Each is given once, and forgotten with those that have gone. */
function setByScript() {
  const changed = [];
  for (const [states, stateOf] of [
    [seen.fields, fieldState],
    [seen.scrolls, scrollState],
  ] as const) {
    for (const [element, state] of states) {
      if (element.isConnected && stateOf(element) === state) continue;
      states.delete(element);
      changed.push(element);
    }
  }
  return changed;
}
