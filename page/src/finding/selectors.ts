// Selectors that find an element again on a later visit, for recorded workflows.

import { allRoots, lineage, squeeze } from "../dom/elements.ts";
import { byText, byXpath } from "./query.ts";

/** The attributes by which authors name an element, the most deliberate first. */
const NAMING = [
  "data-testid",
  "data-test-id",
  "data-test",
  "data-cy",
  "id",
  "name",
  "href",
  "for",
  "title",
  "placeholder",
];
/** Counters, hashes and the like, which frameworks make anew for each visit or build. */
const GENERATED = /\d{3}|[-_:]\d+$|[-_]\d+[-_]|^[:«_]|(?=[a-f]*\d)[\da-f]{6}|^(?:css|sc|jsx|svelte|ng)-|__\w{5}$/i;
/** Classes that come and go as the element is used. */
const PASSING =
  /active|focus|hover|select(?:ed|ing)|open|visible|show|expand|check|current|disabled|loading|dirty|changed|error|highlight/i;
const LONGEST_MARK = 80;
const MOST_CLASSES = 6;
const MOST_ANCESTORS = 12;
const MOST_NEIGHBOURS = 12;

/** The most lasting selector that matches the element and nothing else that is shown. */
export function selectorOf(
  element: HTMLElement,
  { holdsOwnText, onlyOwn, row }: { holdsOwnText: boolean; onlyOwn: boolean; row: string | null },
) {
  const xpath = row && pathFromRow(element, row);
  if (xpath) return { xpath };
  const roots = allRoots();
  const isUnique = (selector: string) => {
    const shown = roots
      .flatMap((root) => [...root.querySelectorAll(selector)])
      .filter((match) => match === element || match.checkVisibility());
    return shown.length === 1 && shown[0] === element;
  };
  const own = namesOf(element).find(isUnique);
  if (own) return { css: own };
  if (onlyOwn) return null;
  const text = holdsOwnText ? squeeze(element.textContent ?? "") : "";
  const withText = /\p{L}/u.test(text) && text.length <= LONGEST_MARK ? byText(text) : [];
  if (withText.length === 1 && withText[0] === element) return { text };
  const shapes = shapesOf(element);
  const outer = lineage(element).slice(1, MOST_ANCESTORS + 1);
  const places = [
    ...outer.flatMap(namesOf),
    ...outer.flatMap((up) => shapesOf(up).filter((shape) => shape.includes("."))),
  ];
  const placed = [
    ...shapes.filter((shape) => shape.includes(".")),
    ...places.flatMap((place) => shapes.slice(0, 3).map((shape) => `${place} ${shape}`)),
  ];
  const marksOf = (near: Iterable<Element>) => [...near].slice(0, MOST_NEIGHBOURS).flatMap(namesOf);
  const beside = marksOf(element.parentElement?.children ?? []).map((mark) => `${mark} ~ ${shapes[0]}`);
  const around = marksOf(element.querySelectorAll(NAMING.map((name) => `[${name}]`).join())).map(
    (mark) => `${shapes[0]}:has(${mark})`,
  );
  const css = [...placed, ...beside, ...around].find(isUnique);
  return css ? { css } : null;
}

/** For a target that can have no `--in`: up from the text that names its row, and down to its class. */
function pathFromRow(element: Element, row: string) {
  const around = lineage(element)
    .slice(1, MOST_ANCESTORS + 1)
    .find((up) => up.textContent?.includes(row));
  const label = [...(around?.querySelectorAll("*") ?? [])].findLast(
    (inner) => squeeze(inner.textContent ?? "") === row,
  );
  if (!around || !label || row.includes('"')) return undefined;
  // The label's tag is named, since the same words may stand elsewhere, as in a sidebar.
  const start = `//*[local-name()="${label.localName}"][normalize-space()="${row}"]/ancestor::*[${lineage(label).indexOf(around)}]`;
  const classes = shapesOf(element).flatMap((shape) => /\.([\w-]+)$/.exec(shape)?.[1] ?? []);
  const paths = classes.map((name) => `${start}//*[contains(concat(" ",@class," ")," ${name} ")]`);
  return paths.find((path) => {
    const matches = byXpath(path);
    return matches.length === 1 && matches[0] === element;
  });
}

function namesOf(element: Element) {
  return NAMING.flatMap((attribute) => {
    const value = element.getAttribute(attribute);
    if (!value || value === "#" || value.length > LONGEST_MARK || GENERATED.test(value) || value.includes("\n"))
      return [];
    return attribute === "id"
      ? `#${CSS.escape(value)}`
      : `${CSS.escape(element.localName)}[${attribute}=${JSON.stringify(value)}]`;
  });
}

/** Its tag with each lasting class, the longest and so most particular first, and then the tag alone. */
function shapesOf(element: Element) {
  const classes = [...element.classList].filter((name) => !GENERATED.test(name) && !PASSING.test(name));
  const tag = CSS.escape(element.localName);
  const longest = classes.toSorted((a, b) => b.length - a.length).slice(0, MOST_CLASSES);
  return [...longest.map((name) => `${tag}.${CSS.escape(name)}`), tag];
}
