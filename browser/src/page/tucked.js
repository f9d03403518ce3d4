// Finding words in the parts of a page that are shut, and the controls that open those parts.

import { INTERACTIVE, allRoots, idOf, lineage } from "./dom.js";
import { seen } from "./watch.js";

const MOST_OPENERS = 5;

/** The numbers of the controls that open a part with all of `words`. The text itself stays in the page. @param {string[]} words */
export function openersOf(words) {
  const fold = (/** @type {string} */ text) => text.normalize("NFKC").toLowerCase().replace(/\s/g, "");
  const wanted = words.flatMap((word) => word.split(/\s+/)).map(fold).filter(Boolean);
  const textOf = (/** @type {Element} */ element) => fold(`${element.textContent}${element.getAttribute("aria-label") ?? ""}${element.getAttribute("placeholder") ?? ""}`);
  const hasWords = (/** @type {Element} */ element) => wanted.every((word) => textOf(element).includes(word));
  /** @type {Set<Element>} */
  const openers = new Set();
  const candidates = allRoots().flatMap((root) => [...(root instanceof Document ? (root.body ?? root) : root).children]);
  for (const element of candidates) {
    if (openers.size === MOST_OPENERS) break;
    if (element.matches("script,style,template") || (!hasWords(element) && !element.querySelector("[placeholder],[aria-label]"))) continue;
    candidates.push(...element.children);
    const isInnermost = hasWords(element) && ![...element.children].some(hasWords);
    const opener = isInnermost && isShut(element) && lineage(element).filter(isShut).map(openerOf).find(Boolean);
    if (opener) openers.add(opener);
  }
  return [...openers].map(idOf);
}

/** @param {Element} element */
function isShut(element) {
  return element.matches("details:not([open])") || !element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) || (!element.clientHeight && getComputedStyle(element).overflow === "hidden");
}

/** The shown control that a shut part is tied to, or that stands right before it. @param {Element} part */
function openerOf(part) {
  const root = /** @type {Document} */ (part.getRootNode());
  const id = CSS.escape(part.id);
  const tied = id ? [...root.querySelectorAll(`[aria-controls~="${id}"],[popovertarget="${id}"],[href="#${id}"],[data-target="#${id}"],[data-bs-target="#${id}"]`)] : [];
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

/** The nth tab, for the nth panel of a set that has no ids. @param {Element} panel */
function tabAtPlaceOf(panel) {
  if (panel.getAttribute("role") !== "tabpanel") return null;
  const set = lineage(panel).find((box) => box.querySelector("[role=tab]"));
  return set?.querySelectorAll("[role=tab]")[[...set.querySelectorAll("[role=tabpanel]")].indexOf(panel)] ?? null;
}
