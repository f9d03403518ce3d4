// Sliders and ratings that are not native inputs.

import { isDisabled, isReadOnly, valueOf } from "../reading/controls.ts";
import { elementAt, holds, lineage } from "../dom/elements.ts";
import { plainBox } from "../dom/visibility.ts";
import { drawnFigure, drawnHandles, starsIn } from "../reading/widgets.ts";
import { POPUP_MS, Stop, clickOn, dragFrom, hasFocus, sendTo, spotOn, until, type Moves } from "./moves.ts";

/** More presses than this take longer than finding the place with the pointer. */
const MOST_PRESSES = 300;
/** Each halves the stretch of track that is left. */
const MOST_PROBES = 12;

/** "100-900" is two figures, and "-5" one. */
function figuresIn(text: string) {
  return (text.replace(/(\d),(\d{3})\b/g, "$1$2").match(/(?<!\d)-?\d*\.?\d+/g) ?? []).map(Number);
}

/** The rating that an element is, or is a star of. */
export function ratingAround(element: Element) {
  return lineage(element)
    .slice(0, 3)
    .find((box) => starsIn(box).length);
}

export async function* rate(rating: Element, text: string): Moves<void> {
  const stars = starsIn(rating);
  const held = () => Number(rating.ariaValueNow ?? drawnFigure(rating));
  const wanted = Number(text.trim() || NaN);
  if (isDisabled(rating) || isReadOnly(rating))
    throw new Stop({ problem: isDisabled(rating) ? "disabled" : "readonly" });
  if (!(wanted >= 0 && wanted <= stars.length))
    throw new Stop({ kind: "outOfRange", least: 0, most: stars.length, holds: String(held()) });
  if (wanted === held()) return;
  // A click on the star that is chosen clears a rating, if anything does.
  yield* clickOn(stars[Math.ceil(wanted || held()) - 1], { places: [[wanted % 1 ? 0.2 : 0.65, 0.5]], isLast: true });
  if (rating.isConnected && Math.ceil(held()) !== Math.ceil(wanted) && held() !== Math.floor(wanted))
    throw new Stop({ kind: "rejected", holds: String(held()) });
}

/** One figure, or two for the ends of a range. */
export async function* slide(slider: HTMLElement, text: string): Moves<void> {
  if (isDisabled(slider) || isReadOnly(slider))
    throw new Stop({ problem: isDisabled(slider) ? "disabled" : "readonly" });
  const scale = new Scale(slider);
  const wanted = figuresIn(text);
  const handles = wanted.length === 1 && scale.handles.includes(slider) ? [slider] : scale.handles;
  const shown = () => handles.map((handle) => scale.read(handle)).join("-");
  const { least, most } = scale;
  if (wanted.length !== handles.length)
    throw new Stop({ kind: "form", form: handles.length > 1 ? "span" : "number", holds: shown() });
  if (wanted.some((figure) => figure < least || figure > most))
    throw new Stop({ kind: "outOfRange", least, most, holds: shown() });
  // A handle cannot pass its neighbour.
  const order = wanted.length > 1 && wanted[0] > scale.read(handles[1]) ? [1, 0] : handles.keys();
  for (const at of order) yield* scale.move(handles[at], wanted[at]);
  if (slider.isConnected && handles.some((handle, at) => scale.read(handle) !== wanted[at]))
    throw new Stop({ kind: "rejected", holds: shown() });
}

class Scale {
  slider;
  isUpright;
  track;
  handles;
  least;
  most;
  /** @param slider its handle, or all of it */
  constructor(slider: HTMLElement) {
    this.slider = slider;
    this.isUpright = slider.ariaOrientation === "vertical";
    const length = (box: Element) => (this.isUpright ? plainBox(box).height : plainBox(box).width);
    const isWhole = length(slider) > 60;
    const isPlacedOnTrack = (box: Element) =>
      length(box) > 60 &&
      !(box instanceof HTMLElement && /%/.test(box.style.width + box.style.height) && box.style.left + box.style.top);
    const inner = isWhole ? drawnHandles(slider) : [];
    this.track = lineage(inner[0] ?? slider).find(isPlacedOnTrack) ?? slider;
    const handles = isWhole ? new Set(inner.length ? inner : [slider]) : this.track.querySelectorAll("[role=slider]");
    this.handles = [...handles] as HTMLElement[];
    // In a range, each handle may give its neighbour as its limit.
    const marked = isWhole ? [slider] : this.handles;
    this.least = Math.min(...marked.map((handle) => Number(handle.ariaValueMin ?? -Infinity)));
    this.most = Math.max(...marked.map((handle) => Number(handle.ariaValueMax ?? Infinity)));
  }

  read(handle: HTMLElement) {
    const own = handle.ariaValueNow ?? (this.handles.length > 1 ? null : this.slider.ariaValueNow);
    return own ? Number(own) : figuresIn(valueOf(this.slider, "slider"))[this.handles.indexOf(handle)];
  }

  /** The pointer first, so that the page hears of few values on the way; then the keys, which are exact. */
  async *move(handle: HTMLElement, wanted: number): Moves<void> {
    const isThere = () => this.read(handle) === wanted || !handle.isConnected;
    let [low, high] = [0, 1];
    let share = Number.isFinite(this.most - this.least) ? (wanted - this.least) / (this.most - this.least) : 0.5;
    for (let probes = 0; !isThere() && probes < MOST_PROBES; probes++) {
      yield* this.put(handle, share);
      if (!probes && !isThere() && (yield* this.nudge(handle, wanted))) return;
      const now = this.read(handle);
      if (now < wanted) low = share;
      else high = share;
      const guess = probes === 0 && now > 0 && !Number.isFinite(this.most) ? (share * wanted) / now : NaN;
      share = guess > low && guess < high ? guess : (low + high) / 2;
    }
  }

  /** @param share of the track's length */
  async *put(handle: HTMLElement, share: number): Moves<void> {
    await spotOn(handle);
    const { left, bottom, top, width, height } = plainBox(this.track);
    const along = (length: number) => Math.min(Math.max(Math.round(length * share), 0), Math.floor(length) - 1);
    const to = this.isUpright
      ? { x: left + width / 2, y: Math.floor(bottom) - 1 - along(height) }
      : { x: Math.ceil(left) + along(width), y: Math.floor(top + height / 2) };
    const gap = (other: Element) =>
      Math.hypot(
        plainBox(other).left + plainBox(other).width / 2 - to.x,
        plainBox(other).top + plainBox(other).height / 2 - to.y,
      );
    const hit = elementAt(to.x, to.y);
    // A click on the track moves the nearest handle. One on a handle does nothing.
    const isFree =
      hit &&
      holds(this.track, hit) &&
      this.handles.every((other) =>
        other === this.slider && other === this.track ? true : !holds(other, hit) && gap(other) >= gap(handle),
      );
    const before = this.read(handle);
    if (isFree) yield* dragFrom({ ...to, hit }, to);
    if (Object.is(this.read(handle), before)) yield* dragFrom(await spotOn(handle), to);
  }

  /** False if the arrow keys do nothing. */
  async *nudge(handle: HTMLElement, wanted: number): Moves<boolean> {
    handle.focus({ preventScroll: true });
    const miss = () => wanted - this.read(handle);
    const [up, down] = this.isUpright ? ["ArrowUp", "ArrowDown"] : ["ArrowRight", "ArrowLeft"];
    for (let presses = 0; hasFocus(handle) && miss() && presses < MOST_PRESSES; presses++) {
      const before = miss();
      yield* sendTo(handle, { key: before > 0 ? up : down }, { settles: false });
      if (miss() === before) await until(() => miss() !== before, presses ? POPUP_MS : POPUP_MS / 4);
      if (miss() === before) return presses > 0;
      const isFurther = Math.abs(miss()) > Math.abs(before);
      // Between two steps, it stays on the nearer.
      if (isFurther) yield* sendTo(handle, { key: before > 0 ? down : up });
      if (isFurther || miss() * before < 0) return true;
    }
    return !miss();
  }
}
