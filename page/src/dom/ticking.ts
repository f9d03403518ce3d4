// Noticing text that changes by itself over and over: a clock, a counter, a rotating tip or a stream.

import { GROWS, ROTATES, TICKS } from "./flags.ts";

/** A change this soon after an input may be the page's answer to it. */
const ANSWER_MS = 700;
/** A stream may add an element for each word. */
const MOST_CHILDREN = 500;
/** A clock or a tip is no larger than this. */
const MOST_PARTS = 12;
const LONGEST_TEXT = 300;
/** By what share two intervals may differ and still be even, and how late a busy page's next tick may be. */
const UNEVENNESS = 0.35;
const LATE_MS = 300;
/** A stream that has paused for longer has ended. */
const PAUSE_MS = 1000;
/** A text is a stream once it has grown this often. */
const STREAM_PIECES = 2;

interface Rhythm {
  text: string;
  /** How often it has changed. */
  writes: number;
  /** How often it has grown at its end, with no pause and no input in between. */
  pieces: number;
  /** When it last changed. */
  at: number;
  /** The time between its last two changes. */
  gap: number;
  /** `TICKS` if only figures changed then, or else `ROTATES`. */
  flag: number;
  /** Whether the changes come at even intervals. */
  isSteady: boolean;
}

const rhythms: WeakMap<Element, Rhythm> = new WeakMap();
let lastInput = -Infinity;
/** When the reading under way began. All its elements are judged as of then. */
let readAt = 0;

const streams: Set<Element> = new Set();
/** The elements that hold the last words of each stream, as of the reading. */
let streamEnds: Set<Element | null> = new Set();

export function stopClock() {
  readAt = performance.now();
  for (const stream of streams) if (!isRunning(stream, readAt)) streams.delete(stream);
  streamEnds = new Set([...streams].map(holderOfLastWords));
}

/** Whether a stream has ended since the last reading, which no change to the page tells of. */
export function hasStreamEnded() {
  return [...streams].some((stream) => !isRunning(stream, performance.now()));
}

function isRunning(stream: Element, now: number) {
  return now - (rhythms.get(stream)?.at ?? 0) < PAUSE_MS;
}

function holderOfLastWords(element: Element): Element {
  const last = [...element.childNodes].findLast((child) => child.textContent?.trim());
  return last instanceof Element ? holderOfLastWords(last) : element;
}

export function hearInputs() {
  for (const type of ["pointerdown", "pointerup", "pointermove", "keydown", "input", "scroll"])
    addEventListener(type, noteInput, { capture: true, passive: true });
}

let inputEvents = 0;

export function inputCount() {
  return inputEvents;
}

function noteInput({ type }: Event) {
  lastInput = performance.now();
  inputEvents += Number(type === "input");
}

export function noteRhythms(records: MutationRecord[]) {
  const now = performance.now();
  for (const target of new Set(records.filter(({ type }) => type !== "attributes").map((record) => record.target))) {
    const holder = target instanceof Text ? target.parentNode : target;
    const element = holder instanceof ShadowRoot ? holder.host : holder;
    if (element instanceof Element && element.childElementCount <= MOST_CHILDREN)
      noteText(element, holder?.textContent?.trim() ?? "", now);
  }
}

function noteText(element: Element, text: string, now: number) {
  const last = rhythms.get(element);
  if (text === last?.text) return;
  const writes = (last?.writes ?? 0) + 1;
  const grows = !!last?.text && text.startsWith(last.text);
  const goesOn = grows && now - last.at < PAUSE_MS && (lastInput < last.at || streams.has(element));
  const pieces = goesOn && !element.querySelector("tr,button,input") ? last.pieces + 1 : 0;
  if (pieces >= STREAM_PIECES && !(element as HTMLElement).isContentEditable) streams.add(element);
  const isShort =
    text &&
    text.length <= LONGEST_TEXT &&
    element.childElementCount <= MOST_PARTS &&
    !element.querySelector(":scope > * > * > *");
  if (!isShort) return void rhythms.set(element, { text, writes, pieces, at: now, gap: NaN, flag: 0, isSteady: false });
  // An answer may take any time, so a change after an input is the page's own only if another came in between.
  const byItself = now - lastInput > ANSWER_MS && (!last || lastInput < last.at);
  const wording = (words: string) => words.replace(/\P{L}/gu, "");
  const flag = last && wording(last.text) === wording(text) ? TICKS : ROTATES;
  const gap = last ? now - last.at : NaN;
  // A list that grows at even intervals is news each time.
  const isLonger = flag === ROTATES && !!last && text.includes(last.text);
  const keepsTime = !!last && !isLonger && last.flag === flag && Math.abs(gap - last.gap) < last.gap * UNEVENNESS;
  const isFree = byItself || !!last?.isSteady;
  rhythms.set(element, { text, writes, pieces, at: now, gap: isFree ? gap : NaN, flag, isSteady: keepsTime && isFree });
}

/** `TICKS`, `ROTATES` or `GROWS` for an element whose text runs by itself, or else 0. */
export function restlessness(element: Element, role: string) {
  if (streamEnds.has(element)) return GROWS;
  if (role === "timer") return TICKS;
  if (role === "marquee") return ROTATES;
  const rhythm = rhythms.get(element);
  return rhythm?.isSteady && readAt - rhythm.at < rhythm.gap * 1.5 + LATE_MS ? rhythm.flag : 0;
}

export function writesOf(element: Element) {
  return rhythms.get(element)?.writes;
}
