// Giving a date, a time or a range to a picker: by typing if it takes that, and otherwise by its calendar or wheels.

import { isReadOnly, isTextField } from "../reading/controls.ts";
import { focusedElement } from "../dom/elements.ts";
import { hasClassWord, widgetOf } from "../reading/wrappers.ts";
import { arrowsIn, cellOf, clickDay, hasCalendar, monthNamedIn } from "./calendars.ts";
import { orShut, shownValue } from "./choose.ts";
import { POPUP_MS, Stop, byScript, clickOn, giveFocus, sendTo, until, type Moves } from "./moves.ts";
import { columnAfter, rowsIn, rowsNamed } from "./options.ts";
import { Popup, isOnShow } from "./popups.ts";
import { turnWheel, wheelsIn } from "./wheels.ts";

export type Moment = { text: string; date: number[]; time: number[] };

const MOMENT =
  /(\d{4})\s?[-/.年]\s?(\d\d?)(?![\d:])(?:\s?[-/.月]\s?(\d\d?)日?|月)?(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?|(\d\d?):(\d\d)(?::(\d\d))?/g;
const BETWEEN_MOMENTS = /^[\s,~～–—至到→-]*(to)?\s*$/;

/** The one or two dates or times that a text consists of, with the year first; or none. */
export function momentsIn(text: string): Moment[] {
  const figures = (parts: string[]) => parts.filter(Boolean).map(Number);
  const moments = [...text.matchAll(MOMENT)].map((found) => ({
    text: found[0],
    date: figures(found.slice(1, 4)),
    time: figures(found.slice(4)),
  }));
  return moments.length <= 2 && BETWEEN_MOMENTS.test(text.replace(MOMENT, "")) ? moments : [];
}

/** The start and end of a range, or the one field. */
function fieldsOfPicker(control: HTMLElement) {
  const fields = [...widgetOf(control).querySelectorAll("input")].filter(
    (field) => isTextField(field) && isOnShow(field),
  );
  return fields.length === 2 && fields.includes(control as HTMLInputElement) ? fields : [control];
}

/** Whether a picker shows each moment, in whatever order and form it writes their parts. */
function showsMoments(fields: HTMLElement[], moments: Moment[]) {
  const text = fields.map(shownValue).join(" ");
  const written = [...text.matchAll(MOMENT)].map(([found]) => momentsIn(found)[0]);
  const starts = (whole: number[], start: number[]) => start.every((part, at) => (whole[at] ?? 0) === part);
  if (written.filter(({ date }) => date.length).length >= moments.length || !moments[0].date.length) {
    return moments.every(
      ({ date, time }, at) => !!written[at] && starts(written[at].date, date) && starts(written[at].time, time),
    );
  }
  const figures = [...(text.match(/\d+/g) ?? []).map(Number), ...text.split(/[\s,]+/).map(monthNamedIn)];
  return moments.every(
    ({ date: [year, ...rest], time }) =>
      [...rest, ...time.slice(0, 2)].every((part) => figures.includes(part)) &&
      (figures.includes(year) || !/\d{4}/.test(text)),
  );
}

/** Returns false, with the text typed, if the field turns out to be no picker or to be half of a range. */
export async function* enterMoments(control: HTMLElement, text: string, moments: Moment[]): Moves<boolean> {
  const pair = fieldsOfPicker(control);
  const fields = moments.length === 2 ? pair : [control];
  const popup = new Popup(control);
  const isDone = () => !control.isConnected || showsMoments(fields, moments);
  const isTypable = isTextField(control) && !isReadOnly(control);
  if (isTypable) {
    for (const [at, field] of (fields as HTMLInputElement[]).entries()) {
      giveFocus(field);
      field.select();
      yield* sendTo(field, { text: fields.length > 1 ? moments[at].text : text }, { isLast: true });
      if (!at && fields.length > 1) yield* popup.confirm();
    }
    const isPicker = [control, popup.widget].some(
      (part) => part.hasAttribute("aria-haspopup") || hasClassWord(part, /^(date|time)?picker$|^date$/),
    );
    await until(() => popup.layers().length, isPicker ? POPUP_MS : 0);
    const isHalf = pair.length > fields.length && pair.some((field) => !shownValue(field));
    if (isHalf || !popup.layers().some((layer) => layer.querySelectorAll("td,li,[role=gridcell]").length >= 12))
      return false;
    yield* commitTyped(popup, moments);
    if (isDone()) return true;
  }
  if (!(yield* popup.open()))
    throw new Stop(isTypable ? { kind: "rejected", holds: shownValue(control) } : { problem: "readonly" });
  yield* orShut(popup, pickMoments(popup, moments));
  yield* popup.confirm();
  yield* popup.shut();
  if (await until(isDone)) return true;
  throw new Stop({ kind: "notKept", holds: fields.map(shownValue).join(" - ") });
}

/** Enter would do it too, but may also submit the form. */
async function* commitTyped(popup: Popup, moments: Moment[]): Moves<void> {
  const [year, month, day] = moments[moments.length - 1].date;
  const cell = day && cellOf(popup.layers(), { year, month, day });
  const hasFollowed = cell
    ? [cell, ...cell.children].some(
        (part) => part.ariaSelected === "true" || hasClassWord(part, /^(selected|current|this|active|end)$/),
      )
    : !hasCalendar(popup.layers()) && !!popup.layers().some((layer) => layer.querySelector("[class*=selected]"));
  // The OK of a panel that has not followed the typing would put its own date in the field.
  if (hasFollowed) yield* popup.confirm();
  const focused = focusedElement();
  if (focused instanceof HTMLElement && popup.isOpen()) yield* byScript(() => focused.blur(), true);
  yield* popup.shut();
}

async function* pickMoments(popup: Popup, moments: Moment[]): Moves<void> {
  const layers = () => popup.layers();
  for (const [at, { text, date, time }] of moments.entries()) {
    const [year, month, day] = date;
    if (wheelsIn(layers()).length) {
      yield* turnToMoment(layers, text, date, time);
    } else {
      if (day) await until(() => hasCalendar(layers()));
      if (day) yield* clickDay(layers, { year, month, day }, text, at > 0);
      else if (date.length) yield* clickMonth(layers, year, month, text);
      if (time.length) yield* clickTime(layers, time, text);
    }
    if (at < moments.length - 1 && time.length) yield* popup.confirm();
  }
}

async function* turnToMoment(layers: () => Element[], value: string, date: number[], time: number[]): Moves<void> {
  const count = wheelsIn(layers()).length;
  const parts = count === 1 ? [value] : [...date, ...time].map(String);
  if (parts.length < count) throw new Stop({ kind: "noDay", value });
  for (const [at, part] of parts.slice(0, count).entries()) {
    yield* turnWheel(wheelsIn(layers())[at], part, (rows) =>
      rows.filter(({ label }) => at === 1 && monthNamedIn(label) === date[1]),
    );
  }
}

/** A panel of months has its year over it, between two arrows. */
async function* clickMonth(layers: () => Element[], year: number, month: number, value: string): Moves<void> {
  const rows = () => rowsIn(layers());
  const shownYear = () =>
    Number(
      /(?<!\d)\d{4}(?!\d)/.exec(
        layers()
          .map((layer) => (layer as HTMLElement).innerText)
          .join(" "),
      )?.[0],
    );
  for (let from = shownYear(); from !== year; from = shownYear()) {
    const [arrow] = arrowsIn(layers(), year > from);
    if (arrow) yield* clickOn(arrow);
    if (!(await until(() => Math.abs(shownYear() - year) < Math.abs(from - year))))
      throw new Stop({ kind: "noDay", value });
  }
  const cell = rows().find(({ label }) => monthNamedIn(label) === month || label === `${month}月`);
  if (!cell) throw new Stop({ kind: "noDay", value });
  yield* clickOn(cell.element, { isLast: true });
}

/** In one list of times, or in columns of hours, minutes and seconds. */
async function* clickTime(layers: () => Element[], time: number[], value: string): Moves<void> {
  const rows = () =>
    rowsIn(layers()).filter(
      ({ element }) =>
        !element.closest("table,[role=grid]") && /^\d\d?(:\d\d)?$/.test(element.textContent?.trim() ?? ""),
    );
  const [whole] = rowsNamed(rows(), value.split(/[ T]/).at(-1) ?? "");
  if (whole) return yield* clickOn(whole.element, { isLast: true });
  let edge = -Infinity;
  for (const part of time) {
    const [row] = rowsNamed(columnAfter(rows(), edge), String(part));
    if (!row) throw new Stop({ kind: "noDay", value });
    edge = row.element.getBoundingClientRect().right;
    yield* clickOn(row.element);
  }
}
