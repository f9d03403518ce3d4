// Checking, at the moment of an input, that an element and its record are still as the last reading showed them.

import { ariaName } from "../reading/controls.ts";
import { idsOf } from "../reading/records.ts";
import { classOf, elementOf, focusedElement, holds, shadowOf } from "../dom/elements.ts";
import { isCurrent } from "../dom/hints.ts";
import { changeCount, changes, ownText, seen } from "../dom/changes.ts";

/** How far a row's text may shift against its control, in pixels, before it may be on another line. */
const LINE_SHIFT = 6;

/** The element that an input is meant for, with checks that can be run at the moment of the input. */
export interface Meant {
  element: HTMLElement;
  /** The rows that make it a part of a record. */
  rows?: Element[];
  /** It and its record are as they were read. */
  holdsNow(): boolean;
  /** Its record is, whatever has become of the element itself. */
  keepsContext(): boolean;
}

/** Nothing if the element has gone, or if the page has been read again since. */
export function meantBy({ id, reading, witnesses, force }: Expected): Meant | undefined {
  const element = elementOf(id);
  // What a later reading saw says nothing about what was meant.
  if (!element || (reading !== seen.reading && !force)) return undefined;
  const { url } = seen;
  const read = changes.read;
  const name = seen.names.get(element);
  // The field that is being left may tidy its text, as an effect of this very input.
  const left = focusedElement();
  const checks = witnesses
    .filter((witness) => !(left?.matches("input,textarea") && elementOf(witness.element) === left))
    .map((witness) => checkOf(witness, element, read));
  const keepsContext = () => force || checks.every((check) => check());
  // A control that is a whole row has its clock in its name. The witnesses vouch for the figures that matter.
  const keepsName = () =>
    name === undefined ||
    ariaName(element) === name ||
    (!!element.firstElementChild && wordingOf(ariaName(element)) === wordingOf(name));
  return {
    element,
    rows: witnesses.flatMap(({ row }) => elementOf(row ?? 0) ?? []),
    holdsNow: () =>
      element.isConnected &&
      (force || (location.href === url && (changeCount() === read || keepsName()) && keepsContext())),
    keepsContext,
  };
}

/** @param read the count of changes at the reading */
function checkOf({ element, row, ticks }: Witness, control: Element, read: number) {
  const source = elementOf(element);
  if (!source) return () => false;
  const text = seen.texts.get(source);
  const current = [...seen.current].filter((item) => holds(item, source));
  const holder = row ? elementOf(row) : undefined;
  // Text in a slot belongs to the host, which lies around what shows it.
  const isInRow = () =>
    !!holder && ((holds(holder, control) && holds(holder, source)) || (!!shadowOf(source) && holds(source, holder)));
  const drop = (seen.tops.get(source) ?? NaN) - (seen.tops.get(control) ?? NaN);
  const isOnLine = () =>
    Math.abs(source.getBoundingClientRect().top - control.getBoundingClientRect().top - drop) < LINE_SHIFT;
  const ids = seen.ids.get(source) ?? [];
  const staysPut = () =>
    source.isConnected &&
    ids.every((id) => idsOf(source).includes(id)) &&
    current.every((item) => isCurrent(item, classOf(item))) &&
    (row === null || isInRow() || isOnLine());
  const readsTheSame = () =>
    text === undefined || ownText(source) === text || (ticks && wordingOf(ownText(source)) === wordingOf(text));
  // A script can set a field with no change to the DOM. Nothing else can have moved without one.
  return () => (changeCount() === read || staysPut()) && readsTheSame();
}

function wordingOf(text: string) {
  return text.replace(/\P{L}+/gu, "");
}
