// Noticing text that changes by itself over and over, such as a clock, a counter or a rotating tip.

import { classOf } from "./elements.ts";
import { ROTATES, TICKS } from "../reading/flags.ts";

/** A change this soon after an input may be the page's answer to it. */
const ANSWER_MS = 700;
const MOST_CHILDREN = 12;
const LONGEST_TEXT = 300;
/** Such an element needs to change by itself only once to be believed. */
const RESTLESS_CLASS = /(^|[\s_-])(tips?|ticker|marquee|clock|ago|timeago)($|\s)/;

export interface Rhythm {
  text: string;
  /** When it last changed. */
  at: number;
  /** The time between its last two changes. */
  gap: number;
  /** `TICKS` if only figures changed then, or else `ROTATES`. */
  flag: number;
  /** Whether the changes come at even intervals. */
  isSteady: boolean;
  /** Whether the page says that it changes by itself, and it did. */
  isMarked: boolean;
}

const rhythms: WeakMap<Element, Rhythm> = new WeakMap();
let lastInput = -Infinity;
/** When the reading under way began. All its elements are judged as of then. */
let readAt = 0;

export function stopClock() {
  readAt = performance.now();
}

export function hearInputs() {
  for (const type of ["pointerdown", "pointerup", "pointermove", "keydown", "input", "scroll"])
    addEventListener(type, noteInput, { capture: true, passive: true });
}

function noteInput() {
  lastInput = performance.now();
}

export function noteRhythms(records: MutationRecord[]) {
  const now = performance.now();
  for (const target of new Set(records.filter(({ type }) => type !== "attributes").map((record) => record.target))) {
    const holder = target instanceof Text ? target.parentNode : target;
    const element = holder instanceof ShadowRoot ? holder.host : holder;
    if (
      element instanceof Element &&
      element.childElementCount <= MOST_CHILDREN &&
      !element.firstElementChild?.firstElementChild?.firstElementChild
    ) {
      noteText(element, holder?.textContent ?? "", now);
    }
  }
}

function noteText(element: Element, text: string, now: number) {
  const last = rhythms.get(element);
  if (text === last?.text || !text.trim() || text.length > LONGEST_TEXT) return;
  const byItself = now - lastInput > ANSWER_MS;
  const wording = (words: string) => words.replace(/\P{L}/gu, "");
  const flag = last && wording(last.text) === wording(text) ? TICKS : ROTATES;
  const gap = last ? now - last.at : NaN;
  // A list that grows at even intervals is news each time.
  const grows = !!last && flag === ROTATES && text.includes(last.text);
  const keepsTime = !!last && !grows && last.flag === flag && Math.abs(gap - last.gap) < last.gap * 0.35;
  const isMarked =
    element.matches("time,[datetime],[role=timer],[role=marquee]") || RESTLESS_CLASS.test(classOf(element));
  rhythms.set(element, {
    text,
    at: now,
    gap: byItself || last?.isSteady ? gap : NaN,
    flag,
    isSteady: keepsTime && (byItself || last.isSteady),
    isMarked: isMarked && (byItself || !!last?.isMarked),
  });
}

/** `TICKS` or `ROTATES` for an element that is still changing by itself, or else 0. */
export function restlessness(element: Element) {
  const rhythm = rhythms.get(element);
  if (!rhythm) return 0;
  if (rhythm.isSteady && readAt - rhythm.at < rhythm.gap * 1.5 + 300) return rhythm.flag;
  return rhythm.isMarked ? ROTATES : 0;
}
