// The DOM fallback for targets: `css=`, `xpath=` and `text=`.

import { INTERACTIVE, allRoots, idOf, squeeze } from "../dom/elements.ts";
import { pin } from "../dom/hints.ts";
import { behindSkin, findSkins } from "../reading/widgets.ts";

const FINDERS: Record<string, (source: string) => Element[]> = { css: byCss, xpath: byXpath, text: byTextOrPassage };
/** Playwright's addition to CSS, which models write by habit. */
const HAS_TEXT = /^(.*?):has-text\((["'])(.*?)\2\)(.*)$/s;
/** Text longer than this is prose, and no caption. */
const LONGEST_CAPTION = 40;

/** The numbers of the matching elements, which the next reading keeps in its tree. */
export function query(kind: string, source: string) {
  try {
    findSkins(document);
    const found = [...new Set(FINDERS[kind](source).map(behindSkin))];
    for (const element of found) pin(element);
    return found.map(idOf);
  } catch (error) {
    if (error instanceof DOMException || error instanceof TypeError) return null;
    throw error;
  }
}

/** How many elements match, shown or not, and with no limit. */
export function countMatches(kind: string, source: string) {
  return FINDERS[kind](source).length;
}

function byCss(selector: string, roots: ParentNode[] = allRoots()): Element[] {
  const [, head, , words, tail] = HAS_TEXT.exec(selector) ?? [];
  if (words === undefined) return roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  const holders = byCss(/(^|[\s>+~])$/.test(head) ? `${head}*` : head, roots).filter((element) =>
    squeeze(element.textContent).toLowerCase().includes(words.toLowerCase()),
  );
  if (/^[\s>]/.test(tail)) return byCss(`:scope${tail}`, holders);
  return holders.filter((element) => !tail || element.matches(tail));
}

export function byXpath(path: string) {
  const result = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index));
  return nodes.map((node) => (node instanceof Element ? node : node?.parentElement)).filter((element) => !!element);
}

/** Several words may also be a passage of prose. Two must be its first, and a part of a caption never serves. */
function byTextOrPassage(source: string) {
  const whole = byText(source);
  const passage = squeeze(source.replace(/^"(.*)"$|^'(.*)'$/s, "$1$2"));
  if (whole.length || !/ |\p{Script=Han}{4}/u.test(passage)) return whole;
  const start = / .+ |\p{Script=Han}{6}/u.test(passage) ? "" : passage.toLowerCase();
  const escaped = passage.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const words = new RegExp(`(?<![a-z\\d])${escaped}(?![a-z\\d])`, "i");
  const holders = (outer: Element): Element[] => {
    if (outer.matches("script,style") || !words.test(squeeze(outer.textContent))) return [];
    const inner = [...outer.children].flatMap(holders);
    return inner.length ? inner : [outer];
  };
  const isProse = (element: Element) =>
    squeeze(element.textContent).length > LONGEST_CAPTION &&
    squeeze(element.textContent).toLowerCase().startsWith(start) &&
    element !== document.body &&
    !element.closest("button,a[href],[role=button]");
  return document.body ? holders(document.body).filter((element) => isProse(element) && element.checkVisibility()) : [];
}

/** The innermost elements whose whole text is this; never a part of a longer text. */
export function byText(source: string) {
  const wanted = squeeze(source.replace(/^"(.*)"$|^'(.*)'$/s, "$1$2"));
  const loose = (text: string) => text.normalize("NFKC").toLowerCase().replace(/\s/g, "");
  const textOf = (element: Element) =>
    (element.matches("input[type=submit],input[type=button]") ? element.getAttribute("value") : element.textContent) ??
    "";
  const candidates = byCss(":not(script,style,title,head,html)").filter(
    (element) =>
      element.childElementCount < 12 && textOf(element).length < wanted.length * 4 + 400 && element.checkVisibility(),
  );
  const exact = candidates.filter((element) => squeeze(textOf(element)) === wanted);
  const matches = exact.length ? exact : candidates.filter((element) => loose(textOf(element)) === loose(wanted));
  const outer = new Set(matches.map((element) => element.parentElement as Element | null));
  return [
    ...new Set(
      matches.filter((element) => !outer.has(element)).map((element) => element.closest(INTERACTIVE) ?? element),
    ),
  ];
}
