// The DOM fallback for targets: `css=`, `xpath=` and `text=`.

import { INTERACTIVE, allRoots, idOf, squeeze } from "./dom.js";
import { pin } from "./hints.js";
import { behindSkin, findSkins } from "./skins.js";

const MOST_MATCHES = 500;

/** The numbers of the matching elements, which the next reading keeps in its tree. @param {"css" | "xpath" | "text"} kind @param {string} source */
export function query(kind, source) {
  try {
    findSkins(document);
    const found = [...new Set({ css: byCss, xpath: byXpath, text: byText }[kind](source).slice(0, MOST_MATCHES).map(behindSkin))];
    for (const element of found) pin(element);
    return found.map(idOf);
  } catch (error) {
    if (error instanceof DOMException || error instanceof TypeError) return null;
    throw error;
  }
}

/** How many elements match, shown or not, and with no limit. @param {Parameters<typeof query>[0]} kind @param {string} source */
export function countMatches(kind, source) {
  return { css: byCss, xpath: byXpath, text: byText }[kind](source).length;
}

/** @param {string} selector */
function byCss(selector) {
  return allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** @param {string} path */
export function byXpath(path) {
  const result = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index));
  return nodes.map((node) => (node instanceof Element ? node : node?.parentElement)).filter((element) => !!element);
}

/** The innermost elements whose whole text is this; never a part of a longer text. @param {string} source */
export function byText(source) {
  const wanted = squeeze(source.replace(/^"(.*)"$|^'(.*)'$/s, "$1$2"));
  const loose = (/** @type {string} */ text) => text.normalize("NFKC").toLowerCase().replace(/\s/g, "");
  const textOf = (/** @type {Element} */ element) => (element.matches("input[type=submit],input[type=button]") ? element.getAttribute("value") : element.textContent) ?? "";
  const candidates = byCss(":not(script,style,title,head,html)").filter((element) => element.childElementCount < 12 && textOf(element).length < wanted.length * 4 + 400 && element.checkVisibility());
  const exact = candidates.filter((element) => squeeze(textOf(element)) === wanted);
  const matches = exact.length ? exact : candidates.filter((element) => loose(textOf(element)) === loose(wanted));
  const outer = new Set(matches.map((element) => /** @type {Element | null} */ (element.parentElement)));
  return [...new Set(matches.filter((element) => !outer.has(element)).map((element) => element.closest(INTERACTIVE) ?? element))];
}
