// Finding words in the parts of a page that are shut, and the controls that open those parts.

import { INTERACTIVE, allRoots, idOf, lineage } from "../dom/elements.ts";
import { seen } from "../dom/changes.ts";

const MOST_OPENERS = 5;

/** The numbers of the controls that open a part with all of `words`. The text itself stays in the page. */
export function openersOf(words: string[]) {
  const fold = (text: string) => text.normalize("NFKC").toLowerCase().replace(/\s/g, "");
  const wanted = words
    .flatMap((word) => word.split(/\s+/))
    .map(fold)
    .filter(Boolean);
  const textOf = (element: Element) =>
    fold(
      `${element.textContent}${element.getAttribute("aria-label") ?? ""}${element.getAttribute("placeholder") ?? ""}`,
    );
  const hasWords = (element: Element) => wanted.every((word) => textOf(element).includes(word));
  const openers: Set<Element> = new Set();
  const candidates = allRoots().flatMap((root) => [
    ...(root instanceof Document ? (root.body ?? root) : root).children,
  ]);
  for (const element of candidates) {
    if (openers.size === MOST_OPENERS) break;
    if (
      element.matches("script,style,template") ||
      (!hasWords(element) && !element.querySelector("[placeholder],[aria-label]"))
    )
      continue;
    candidates.push(...element.children);
    const isInnermost = hasWords(element) && ![...element.children].some(hasWords);
    const opener = isInnermost && isShut(element) && lineage(element).filter(isShut).map(openerOf).find(Boolean);
    if (opener) openers.add(opener);
  }
  return [...openers].map(idOf);
}

function isShut(element: Element) {
  return (
    element.matches("details:not([open])") ||
    !element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) ||
    (!element.clientHeight && getComputedStyle(element).overflow === "hidden")
  );
}

/** The shown control that a shut part is tied to, or that stands right before it. */
function openerOf(part: Element) {
  const root = part.getRootNode() as Document;
  const id = CSS.escape(part.id);
  const tied = id
    ? [
        ...root.querySelectorAll(
          `[aria-controls~="${id}"],[popovertarget="${id}"],[href="#${id}"],[data-target="#${id}"],[data-bs-target="#${id}"]`,
        ),
      ]
    : [];
  const tab = part.getAttribute("data-tab");
  const before = part.previousElementSibling;
  const candidates = [
    part.localName === "details" ? part.querySelector("summary") : null,
    ...tied,
    root.getElementById(part.getAttribute("aria-labelledby") ?? ""),
    ...(tab ? root.querySelectorAll(`[data-tab="${CSS.escape(tab)}"]`) : []),
    tabAtPlaceOf(part),
    part.parentElement,
    ...(before && (before.textContent ?? "").length < 100 ? [before, before.querySelector(INTERACTIVE)] : []),
  ];
  return candidates.find((control) => control && seen.controls.has(control)) ?? undefined;
}

/** The nth tab, for the nth panel of a set that has no ids. */
function tabAtPlaceOf(panel: Element) {
  if (panel.getAttribute("role") !== "tabpanel") return null;
  const set = lineage(panel).find((box) => box.querySelector("[role=tab]"));
  return set?.querySelectorAll("[role=tab]")[[...set.querySelectorAll("[role=tabpanel]")].indexOf(panel)] ?? null;
}
