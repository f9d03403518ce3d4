// A browser that eref has no part in, to say what is on a page.

import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "playwright-core";

import { CHROMIUM, VIEWPORT } from "./chromium.mjs";

/** @typedef {[x: number, y: number, width: number, height: number]} Box */
/** A visible control, and the boxes that may stand for it: its own, its labels' and its first child's. @typedef {{ html: string, boxes: Box[] }} Visible */

/** Time for a page's scripts and animations to finish after it has loaded. */
export const ENTRANCE_MS = 1500;

export class Reference {
  #browser;
  #page;

  /** @param {import("playwright-core").Browser} browser @param {import("playwright-core").Page} page */
  constructor(browser, page) {
    this.#browser = browser;
    this.#page = page;
  }

  static async start() {
    const browser = await chromium.launch({ executablePath: CHROMIUM });
    return new Reference(browser, await browser.newPage({ viewport: VIEWPORT }));
  }

  /** A new page each time, since Playwright's refs grow longer with each navigation. @param {string} url */
  async open(url) {
    await this.#page.close();
    this.#page = await this.#browser.newPage({ viewport: VIEWPORT });
    await this.#page.goto(url, { timeout: 120_000 });
    await sleep(ENTRANCE_MS);
  }

  aiSnapshot() {
    return this.#page.ariaSnapshot({ mode: "ai", timeout: 120_000 });
  }

  visibleControls() {
    return this.#page.evaluate(visibleControls);
  }

  /** The name that Chromium's own accessibility tree gives each element, in document order. */
  async names() {
    const cdp = await this.#page.context().newCDPSession(this.#page);
    const { nodes } = await cdp.send("Accessibility.getFullAXTree");
    const names = new Map(nodes.map((node) => [node.backendDOMNodeId, String(node.name?.value ?? "")]));
    const { documents } = await cdp.send("DOMSnapshot.captureSnapshot", { computedStyles: [] });
    const { backendNodeId = [], nodeType = [], pseudoType, shadowRootType } = documents[0].nodes;
    const unlisted = new Set([...(pseudoType?.index ?? []), ...(shadowRootType?.index ?? [])]);
    return backendNodeId.filter((_, at) => nodeType[at] === 1 && !unlisted.has(at)).map((id) => names.get(id) ?? "");
  }

  stop() {
    return this.#browser.close();
  }
}

/** Runs in the page. A control is visible if, once scrolled to, the pointer can land on it. @returns {Visible[]} */
function visibleControls() {
  const roles = "button link checkbox radio switch tab menuitem option combobox textbox searchbox slider spinbutton".split(" ");
  const selector = `a[href],button,input,select,textarea,summary,[contenteditable=true],${roles.map((role) => `[role=${role}]`)}`;
  const labelsOf = (/** @type {Element} */ control) => [...(/** @type {HTMLInputElement} */ (control).labels ?? [])];
  /** @param {Element} element @returns {Box} */
  const boxOf = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + scrollX, y + scrollY, width, height];
  };
  /** @param {Element} face */
  const canBeHit = (face) => {
    if (!face.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    face.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    const boxes = [face, ...face.children].flatMap((part) => [...part.getClientRects()]).filter((box) => box.width > 1 && box.height > 1);
    return boxes.some(({ x, y, width, height }) => face.contains(document.elementFromPoint(x + width / 2, y + height / 2)));
  };
  // All boxes are taken before anything scrolls.
  const measured = [...document.querySelectorAll(selector)].map((control) => {
    const faces = [control, ...labelsOf(control), ...[...control.children].slice(0, 1)];
    return { control, boxes: faces.map(boxOf) };
  });
  const isStyledByLabel = (/** @type {Element} */ control) => control.matches("[type=checkbox],[type=radio],[type=file]") && labelsOf(control).some(canBeHit);
  return measured
    .filter(({ control }) => canBeHit(control) || isStyledByLabel(control))
    .map(({ control, boxes }) => ({ html: control.outerHTML.replace(/\s+/g, " ").slice(0, 200), boxes }));
}
