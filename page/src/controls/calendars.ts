// Finding a day in a calendar, by the month written over it and the run of its figures.

import { ariaName, isDisabled } from "../reading/controls.ts";
import { classOf, lineage, shownText } from "../dom/elements.ts";
import { nextFrame } from "../waiting/quiet.ts";
import { plainBox } from "../dom/visibility.ts";
import { Stop, clickOn, until, type Moves } from "./moves.ts";
import { isOnShow } from "./popups.ts";

export type Day = { year: number; month: number; day: number };

/** Ten years by the month. */
const MOST_TURNS = 120;
const DAY_CELLS = "td,[role=gridcell],[class*=day]";

/** Each month's names, in English and the page's language. */
function monthNames() {
  const formats = [
    "en",
    ...Intl.DateTimeFormat.supportedLocalesOf(document.documentElement.lang.match(/^[a-z]{2,3}\b/i) ?? []),
  ].flatMap((locale) => (["long", "short"] as const).map((month) => new Intl.DateTimeFormat(locale, { month })));
  return Array.from({ length: 12 }, (_, month) =>
    formats.map((format) => format.format(new Date(2001, month)).toLowerCase().replace(".", "")),
  );
}

/** The month, from 1, that a text names in words; or 0. */
export function monthNamedIn(text: string) {
  const words = (text.toLowerCase().match(/\p{L}+/gu) ?? []) as string[];
  const chinese = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"].indexOf(
    /[一二三四五六七八九十]+(?=月)/.exec(text)?.[0] ?? "",
  );
  return chinese + 1 || monthNames().findIndex((names) => names.some((name) => words.includes(name))) + 1;
}

/** The month that a heading names, counted from the year 0. */
function monthIn(text: string) {
  const year = /(?<!\d)(?:19|20|21)\d\d(?!\d)/.exec(text)?.[0];
  const month = monthNamedIn(text) || Number(/(?<!\d)(\d\d?)(?!\d)/.exec(text)?.[1]);
  return year && month >= 1 && month <= 12 ? Number(year) * 12 + month - 1 : undefined;
}

/** The words in `box` that come before `grid`, with what its selects and fields show. */
function wordsOver(box: Element, grid: Element) {
  const parts = [...box.querySelectorAll("*")].filter(
    (part) =>
      part.compareDocumentPosition(grid) & Node.DOCUMENT_POSITION_FOLLOWING &&
      !part.closest("option,td") &&
      isOnShow(part),
  );
  const own = (part: Element) =>
    part instanceof HTMLSelectElement
      ? part.selectedOptions[0]?.label
      : part instanceof HTMLInputElement && part.type === "number"
        ? part.value
        : [...part.childNodes].map((node) => (node instanceof Text ? node.data : " ")).join("");
  return [box, ...parts].map(own).join(" ");
}

/** The months on show, each with its own days, which run from the first 1 for as long as they count up. */
function monthsIn(layers: Element[]) {
  const figure = (cell: Element) => Number(/(?<![\d.])\d\d?(?![\d.])/.exec(shownText(cell))?.[0]);
  const all = layers
    .flatMap((layer) => [...layer.querySelectorAll(DAY_CELLS)])
    .filter(
      (cell) =>
        cell.childElementCount < 5 && (cell.textContent ?? "").length < 40 && figure(cell) <= 31 && isOnShow(cell),
    );
  const marked = all.filter((cell) => cell.matches("td,[role=gridcell]"));
  const cells = (marked.length >= 28 ? marked : all).filter((cell, at, kept) => !kept[at - 1]?.contains(cell));
  const gridOf = (cell: Element) =>
    lineage(cell).find((box) => cells.filter((other) => box.contains(other)).length >= 28);
  const grids = Map.groupBy(cells, (cell) => cell.closest("table,[role=grid]") ?? gridOf(cell));
  return [...grids].flatMap(([grid, inside]) => {
    const days: Element[] = [];
    for (const cell of inside)
      if (
        figure(cell) === days.length + 1 &&
        (!days.length || inside.indexOf(cell) - inside.indexOf(days[days.length - 1]) <= 2)
      )
        days.push(cell);
    if (!grid || days.length < 28) return [];
    const around = lineage(grid).filter((box) => layers.some((layer) => layer.contains(box)));
    const month = [
      ariaName(grid),
      ...around.map((box) => wordsOver(box, days[0].closest("tbody,[role=grid]") ?? days[0])),
    ]
      .map(monthIn)
      .find((found) => found !== undefined);
    return month === undefined ? [] : [{ month, days }];
  });
}

export function hasCalendar(layers: Element[]) {
  return monthsIn(layers).length > 0;
}

/** The cell of a day, if its month is on show. */
export function cellOf(layers: Element[], { year, month, day }: Day) {
  return monthsIn(layers).find((shown) => shown.month === year * 12 + month - 1)?.days[day - 1];
}

/** The arrows that turn a calendar one way, from the outermost, which goes furthest, inwards. */
export function arrowsIn(layers: Element[], forward: boolean) {
  const way = forward ? /next|right|forward|[›»>→]|下|后|後|翌/i : /prev|left|back|last|[‹«<←]|上|前/i;
  const isSmall = (part: Element) =>
    plainBox(part).width < 64 && plainBox(part).height < 64 && !/\d/.test(part.textContent ?? "");
  const isPressable = (part: Element) =>
    part.matches("button,a,[role=button]") ||
    (getComputedStyle(part).cursor === "pointer" && getComputedStyle(part.parentElement ?? part).cursor !== "pointer");
  const clues = (part: Element) =>
    [part, ...part.children]
      .map((it) => `${classOf(it)} ${it.ariaLabel ?? ""} ${it.getAttribute("title") ?? ""}`)
      .join(" ") + part.textContent;
  const arrows = layers
    .flatMap((layer) => [...layer.querySelectorAll("*")])
    .filter(
      (part) =>
        isOnShow(part) &&
        isSmall(part) &&
        isPressable(part) &&
        way.test(clues(part)) &&
        !/close|clear/.test(classOf(part)) &&
        !isDisabled(part),
    );
  return arrows.toSorted((a, b) => (plainBox(a).left - plainBox(b).left) * (forward ? -1 : 1));
}

/**
 * Turns or scrolls a calendar until it shows the day, and clicks that.
 * @param value as it was written
 * @param isEnd of a range
 */
export async function* clickDay(layers: () => Element[], wanted: Day, value: string, isEnd: boolean): Moves<void> {
  const goal = wanted.year * 12 + wanted.month - 1;
  const arrowsOver = (days: Element[], forward: boolean) => {
    const edges = days.flatMap((day) => [plainBox(day).left, plainBox(day).right]);
    return arrowsIn(layers(), forward).filter(
      (arrow) => plainBox(arrow).right > Math.min(...edges) && plainBox(arrow).left < Math.max(...edges),
    );
  };
  // Where the two months of a range turn by themselves, the first is for its start and the second for its end.
  const own = () => monthsIn(layers()).at(isEnd ? -1 : 0);
  const isApart =
    monthsIn(layers()).length === 2 && [true, false].every((forward) => arrowsOver(own()?.days ?? [], forward).length);
  const first = () => (isApart ? own() : monthsIn(layers()).at(0))?.month ?? NaN;
  /** How many months the outermost arrow turns, once that has been seen. */
  let stride = 12;
  for (let turns = 0; turns < MOST_TURNS; turns++) {
    const cell = isApart ? first() === goal && own()?.days[wanted.day - 1] : cellOf(layers(), wanted);
    if (cell) {
      const isOff = [cell, ...cell.children].some(
        (part) => isDisabled(part) || /(^|[\s_-])disabled/.test(classOf(part)),
      );
      if (isOff) throw new Stop({ kind: "optionDisabled", value });
      return yield* clickOn(cell.querySelector("button,a") ?? cell, { isLast: true });
    }
    const from = first();
    const arrows = isApart ? arrowsOver(own()?.days ?? [], goal > from) : arrowsIn(layers(), goal > from);
    const arrow = Math.abs(goal - from) > stride / 2 || arrows.length < 2 ? arrows[0] : arrows[1];
    if (!arrow && (await scrollToMonth(layers(), goal)) && (await until(() => cellOf(layers(), wanted)))) continue;
    if (!arrow || from === goal) break;
    yield* clickOn(arrow);
    if (!(await until(() => Math.abs(first() - from) > 0))) break;
    if (arrow === arrows[0]) stride = Math.abs(first() - from);
  }
  throw new Stop({ kind: "noDay", value });
}

/** A calendar with no arrows lists its months one under another, and draws the days of those in view. */
async function scrollToMonth(layers: Element[], goal: number) {
  const leaves = layers
    .flatMap((layer) => [...layer.querySelectorAll("*")])
    .filter((part) => !part.firstElementChild && monthIn(part.textContent ?? "") === goal);
  const list = layers
    .flatMap((layer) => [...layer.querySelectorAll("*")])
    .find((box) => /auto|scroll/.test(getComputedStyle(box).overflowY) && box.scrollHeight > box.clientHeight);
  const heading = leaves.find((leaf) => list?.contains(leaf));
  // The first month's heading is the one that stays at the top.
  if (heading) heading.scrollIntoView({ block: "start", behavior: "instant" });
  else list?.scrollTo({ top: 0, behavior: "instant" });
  await nextFrame();
  return !!list;
}
