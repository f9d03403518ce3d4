// Reading the text of code editors and rich text, as far as the DOM has it.

import { lineage } from "../dom/elements.ts";
import { plainBox } from "../dom/visibility.ts";
import { skinOf } from "./widgets.ts";

const MOST_LINES_SHOWN = 80;
const LONGEST_PASSAGES = 400;

/** Whether a control is an editor that draws its own text, and may keep only the lines in view in the DOM. */
export function isCodeEditor(control: Element) {
  if (!(control instanceof HTMLElement) || control instanceof HTMLInputElement) return false;
  if (!control.isContentEditable) return !!skinOf(control) && skinOf(control) !== control;
  if (control.spellcheck) return false;
  const { whiteSpace, fontFamily } = getComputedStyle(control);
  return (
    whiteSpace !== "normal" &&
    (/mono|courier|consolas|menlo/i.test(fontFamily) ||
      control.hasAttribute("data-language") ||
      (!control.translate && control.ariaMultiLine === "true"))
  );
}

/** The outermost box that fits an editor tightly. */
export function frameOfEditor(control: Element) {
  const face = skinOf(control) ?? control;
  return (
    lineage(face)
      .slice(0, 4)
      .findLast((box) => box !== document.body && plainBox(box).height - plainBox(face).height < 8) ?? face
  );
}

/** The lines that a code editor shows, from top to bottom and without their numbers. */
export function linesInView(control: Element) {
  const face = skinOf(control) ?? control;
  const view = plainBox(skinOf(control) ?? control.parentElement ?? control);
  const walker = document.createTreeWalker(face, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  const lines: Map<number, string> = new Map();
  while (walker.nextNode() && lines.size < MOST_LINES_SHOWN) {
    const part = walker.currentNode.parentElement;
    if (
      !part?.checkVisibility({ visibilityProperty: true }) ||
      part.matches("textarea,style") ||
      part.closest("[class*=gutter],[class*=line-number]")
    )
      continue;
    range.selectNodeContents(walker.currentNode);
    const { top, bottom } = plainBox(range);
    const middle = (top + bottom) / 2;
    const line = [...lines.keys()].findLast((known) => Math.abs(known - middle) < 4) ?? middle;
    if (middle > view.top && middle < view.bottom)
      lines.set(line, (lines.get(line) ?? "") + walker.currentNode.nodeValue);
  }
  return [...lines]
    .toSorted(([a], [b]) => a - b)
    .map(([, text]) => text.replaceAll("\u00a0", " "))
    .join("\n");
}

/**
 * Rich text with one line to a paragraph, and where in it each text node starts. `innerText` would double the
 * breaks between paragraphs, and cannot say where a word is.
 */
export function flattenRichText(host: Element): { text: string; runs: { node: Text; start: number }[] } {
  const runs: { node: Text; start: number }[] = [];
  let text = "";
  /** Whether the last line has anything on it, and whether what comes next starts another. */
  let [isStarted, breaks] = [false, false];
  const startLine = () => {
    if (breaks) text += "\n";
    [isStarted, breaks] = [true, false];
  };
  const walk = (element: Element) => {
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    const isBlock = !/^(inline|contents)/.test(style.display);
    breaks ||= isBlock && isStarted;
    for (const node of element.childNodes) {
      if (node instanceof HTMLBRElement) {
        startLine();
        breaks = true;
      } else if (node instanceof Element) {
        walk(node);
      } else if (node instanceof Text && node.data) {
        const collapses = style.whiteSpaceCollapse === "collapse";
        if (collapses && !/[^ \t\r\n]/.test(node.data) && (breaks || !isStarted)) continue;
        startLine();
        runs.push({ node, start: text.length });
        text += node.data.replace(collapses ? /[\u00a0\t\r\n]/g : /\u00a0/g, " ");
      }
    }
    breaks ||= isBlock && isStarted;
  };
  walk(host);
  return { text, runs };
}

/** What an editor sets in bold and in italics, where the rest of its paragraph need not be. */
export function stressedPassages(host: Element): { bold: string; italic: string } {
  const { text, runs } = flattenRichText(host);
  const blockOf = (part: Element) =>
    lineage(part).find((it) => it === host || getComputedStyle(it).display !== "inline") ?? host;
  const passages = (isStressed: (style: CSSStyleDeclaration) => boolean) => {
    let [joined, end] = ["", 0];
    for (const { node, start } of runs) {
      const part = node.parentElement ?? host;
      if (!isStressed(getComputedStyle(part)) || isStressed(getComputedStyle(blockOf(part)))) continue;
      joined += (joined && start > end ? " | " : "") + text.slice(start, (end = start + node.length));
      if (joined.length > LONGEST_PASSAGES) break;
    }
    return joined.trim().toWellFormed();
  };
  return {
    bold: passages((style) => Number(style.fontWeight) >= 600),
    italic: passages((style) => style.fontStyle !== "normal"),
  };
}
