// Whether each ref in a default snapshot leads to its element. eref moves the pointer to the ref, the page
// says where it landed, and another browser's accessibility tree says what is there.

import { setTimeout as sleep } from "node:timers/promises";

import { ENTRANCE_MS, Reference } from "../support/reference.mjs";
import { list, progress, sum, table } from "../support/report.mjs";
import { Eref } from "../tools/eref.mjs";
import { using } from "../tools/tool.mjs";

/** An element under the pointer: its place in document order, and its texts. @typedef {[index: number, ...texts: string[]]} Hit */

/** Runs in the page. Makes `landed()` return what the pointer last moved to, innermost first. */
function watchPointer() {
  const order = new Map([...document.querySelectorAll("*")].map((element, index) => [element, index]));
  /** @type {HTMLElement[]} */
  let path = [];
  addEventListener("pointermove", (event) => (path = /** @type {HTMLElement[]} */ (event.composedPath())), true);
  /** @param {Node} node @returns {string} */
  const withTitles = (node) =>
    node instanceof Element ? [...node.childNodes].map(withTitles).join("").trim() || (node.getAttribute("alt") ?? node.getAttribute("title") ?? "") : node instanceof Text ? node.data : "";
  const textsOf = (/** @type {HTMLElement} */ element) => [element.innerText ?? "", withTitles(element)].map((text) => text.replace(/\s+/g, " ").slice(0, 200));
  const landed = () => {
    const elements = path.splice(0).flatMap((element) => (element instanceof HTMLLabelElement && element.control ? [element.control] : [element]));
    return elements.filter((element) => order.has(element)).map((element) => [order.get(element), ...textsOf(element)]);
  };
  Object.assign(window, { landed });
  return order.size;
}

const letters = (/** @type {string} */ text) => text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Whether `printed`, which may be clipped, spells `name`. @param {string} printed @param {string} name */
function spells(printed, name) {
  return name.trim() !== "" && new RegExp(`^${printed.split("…").map(letters).join(".*")}$`, "u").test(letters(name));
}

/**
 * The element among `hits` that `printed` names, and how that is known. No second source has eref's guessed names.
 * @param {string} printed @param {Hit[]} hits @param {string[]} names
 * @returns {{ index: number, by: "name" | "text" | "order" } | undefined}
 */
function identify(printed, hits, names) {
  if (hits.length > 0 && (printed === "" || printed.startsWith("?"))) return { index: hits[0][0], by: "order" };
  const named = hits.find(([index]) => spells(printed, names[index]));
  if (named) return { index: named[0], by: "name" };
  const worded = hits.find(([, ...texts]) => texts.some((text) => spells(printed, text)));
  return worded && { index: worded[0], by: "text" };
}

/** @param {Eref} eref @param {Reference} reference @param {import("../support/site.mjs").Page} page */
async function check(eref, reference, { name, url }) {
  progress(name);
  await Promise.all([reference.open(url), eref.json("open", url).then(() => sleep(ENTRANCE_MS))]);
  const names = await reference.names();
  if ((await eref.evaluate(`(${watchPointer})()`)) !== names.length) throw new Error(`${name} differs between two loads`);
  const shown = eref.controls((await eref.json("snapshot", "--renumber")).text);
  const found = { refs: shown.length, folds: 0, name: 0, text: 0, order: 0, refused: 0, unconfirmed: 0 };
  const notes = [];
  let previous = -1;
  for (const { ref, role, name: printed } of shown) {
    const steps = role === "fold" ? `snapshot @${ref}` : `hover @${ref}; evaluate landed()`;
    const reply = JSON.parse((await eref.run("--json", "--quiet", "run", steps)).text);
    if (!reply.ok) {
      found.refused++;
      notes.push(`${name}: ${reply.error.code}: ${reply.error.message}`);
    } else if (role === "fold") {
      found.folds++;
    } else {
      /** @type {Hit[]} */
      const hits = reply.data.steps[1];
      const element = identify(printed, hits, names);
      // Refs are numbered in document order, so this tells twins apart too.
      if (element && element.index > previous) found[element.by]++;
      else {
        found.unconfirmed++;
        const there = hits.slice(0, 3).map(([index]) => `${index} "${names[index].slice(0, 60)}"`);
        notes.push(`${name}: ${ref}=${role}[${printed}] led to ${there.join(" in ") || "nothing"}, after ${previous}`);
      }
      previous = element?.index ?? previous;
    }
  }
  return { name, counts: Object.values(found), notes };
}

/** @param {import("../run.mjs").Setting} setting */
export default async function ({ pages }) {
  const [eref, reference] = [new Eref(), await Reference.start()];
  await using([eref, reference], async () => {
    /** @type {Awaited<ReturnType<typeof check>>[]} */
    const checked = [];
    for (const page of pages) checked.push(await check(eref, reference, page));
    const totals = checked[0].counts.map((_, column) => sum(checked.map(({ counts }) => counts[column])));
    table(
      ["Page", "Refs", "Folds that open", "Right by name", "by text", "by order alone", "Refused", "Not confirmed"],
      [...checked.map(({ name, counts }) => [name, ...counts]), ["total", ...totals]],
    );
    list("Refused or not confirmed", checked.flatMap(({ notes }) => notes));
  });
}
