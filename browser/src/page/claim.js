// Checking, inside the page, that an element is still what the last reading showed.

import { ariaName } from "./controls.js";
import { elementOf, holds, shadowOf } from "./dom.js";
import { changeCount, changes, ownText, seen } from "./watch.js";

/** A check that can be run again at the moment of the input, or nothing if there can be none. @param {Claim} claim */
export function pledge({ id, reading, witnesses, force }) {
  const element = elementOf(id);
  // What a later reading saw says nothing about what was meant.
  if (!element || (reading !== seen.reading && !force)) return undefined;
  const { url } = seen;
  const read = changes.read;
  const name = seen.names.get(element);
  const texts = witnesses.map(({ holder, element: shownBy, numbers }) => {
    const source = elementOf(shownBy);
    return { holder: holder ? elementOf(holder) : document.documentElement, source, text: source && seen.texts.get(source), numbers };
  });
  const keepsContext = () =>
    texts.every(({ holder, source, text, numbers }) => {
      // A script can set a field with no change to the DOM. Nothing else can have moved without one.
      const isInPlace = changeCount() === read || (!!holder && !!source?.isConnected && (text === undefined || shows(holder, source)));
      return isInPlace && (!source || text === undefined || reads(ownText(source), text, numbers));
    });
  // A control that is a whole row has its ticking clock in its name.
  const keepsName = () => name === undefined || ariaName(element) === name || (element.childElementCount > 1 && reads(ariaName(element), name, []));
  return {
    element,
    holdsNow: () => element.isConnected && (force || (location.href === url && (changeCount() === read || keepsName()) && keepsContext())),
    keepsContext: () => force || keepsContext(),
  };
}

/** Text in a slot belongs to the host, which lies around what shows it. @param {Element} holder @param {Element} source */
function shows(holder, source) {
  return holds(holder, source) || (!!shadowOf(source) && holds(source, holder));
}

/** Whether `now` is `then`, but for numbers other than the `fixed` ones. @param {string} now @param {string} then @param {string[] | null} fixed */
function reads(now, then, fixed) {
  if (now === then || !fixed) return now === then;
  const words = (/** @type {string} */ text) => text.replace(/[^\p{L}]+/gu, "");
  const numbers = /** @type {string[]} */ (now.match(/\d+/g) ?? []);
  const before = /** @type {string[]} */ (then.match(/\d+/g) ?? []);
  return words(now) === words(then) && fixed.every((number) => numbers[before.indexOf(number)] === before[before.indexOf(number)]);
}
