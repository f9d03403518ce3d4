// What each tool's snapshot of each page costs, and how many of the page's controls eref's keeps.

import { setTimeout as sleep } from "node:timers/promises";

import { ENTRANCE_MS, Reference } from "../support/reference.mjs";
import { list, median, progress, ratio, share, sum, table, targets, tokens } from "../support/report.mjs";
import { AgentBrowser } from "../tools/agent-browser.mjs";
import { Eref } from "../tools/eref.mjs";
import { performAll, using } from "../tools/tool.mjs";

/** @import { Box, Visible } from "../support/reference.mjs" */
/** @typedef {{ ref: string, role: string, box: Box }} Shown */

const BUDGET = 2000;

/** The visible controls for which no shown element has the same box. One element stands for one control. @param {Visible[]} visible @param {Shown[]} shown */
function leftOut(visible, shown) {
  const unclaimed = new Set(new Map(shown.filter(({ role }) => role !== "fold").map(({ ref, box }) => [ref, box])).values());
  const isSame = (/** @type {Box} */ a, /** @type {Box} */ b) => a.every((length, index) => Math.abs(length - b[index]) <= 1);
  return visible.filter(({ boxes }) => {
    const match = unclaimed.values().find((box) => boxes.some((face) => isSame(face, box)));
    return !(match && unclaimed.delete(match));
  });
}

/** Opens every fold in `first`, and every fold in those. @param {Eref} eref @param {{ text: string, data: any }} first */
async function unfold(eref, first) {
  const views = [{ ...first, depth: 0 }];
  const opened = new Set();
  for (const { text, depth } of views) {
    for (const { ref } of eref.controls(text).filter(({ role }) => role === "fold")) {
      if (!opened.has(ref)) views.push({ ...(await eref.json("snapshot", `@${ref}`)), depth: depth + 1 });
      opened.add(ref);
    }
  }
  return views;
}

/** @param {Eref} eref @param {string} url @param {Visible[]} visible */
async function measureEref(eref, url, visible) {
  await eref.run("close");
  await eref.json("open", url);
  await sleep(ENTRANCE_MS);
  const first = await eref.json("snapshot", "--renumber");
  const views = await unfold(eref, first);
  const withRefs = views.flatMap(({ data }) => data.elements);
  const all = await eref.json("snapshot", "--all");
  // A link that is a value of its row is printed as text, and is reached by its name.
  const printed = views.map(({ text }) => text).join("\n").replaceAll("\\", "");
  const byName = all.data.elements.filter((/** @type {Shown & { name: string, text: string }} */ { role, name, text }) => role === "link" && printed.includes((text || name).slice(0, 20)));
  const unreached = leftOut(visible, [...withRefs, ...byName]);
  all.text = (await eref.json("snapshot", "--all", "--renumber")).text;
  return {
    unreached,
    deepest: Math.max(...views.map(({ depth }) => depth)),
    largestFold: Math.max(0, ...views.slice(1).map(({ text }) => tokens(text))),
    folded: tokens(first.text),
    foldedKept: visible.length - leftOut(visible, first.data.elements).length,
    all: tokens(all.text),
    allKept: visible.length - leftOut(visible, all.data.elements).length,
    reached: visible.length - unreached.length,
  };
}

/** @param {Eref} eref @param {AgentBrowser} peer @param {Reference} reference @param {import("../support/site.mjs").Page} page */
async function measure(eref, peer, reference, { name, url }) {
  progress(name);
  await Promise.all([reference.open(url), peer.reset().then(() => performAll(peer, [{ verb: "open", value: url }]).then(() => sleep(ENTRANCE_MS)))]);
  const playwright = tokens(await reference.aiSnapshot());
  const agentBrowser = tokens((await performAll(peer, [{ verb: "look" }])).text);
  // Its refs, too, would grow longer from page to page.
  await peer.stop();
  const visible = await reference.visibleControls();
  return { name, playwright, agentBrowser, controls: visible.length, ...(await measureEref(eref, url, visible)) };
}

/** @param {Awaited<ReturnType<typeof measure>>[]} pages */
function report(pages) {
  const keys = /** @type {const} */ (["controls", "playwright", "agentBrowser", "folded", "foldedKept", "all", "allKept", "reached"]);
  const total = { ...pages[0], name: "total" };
  for (const key of keys) total[key] = sum(pages.map((page) => page[key]));
  table(
    ["Page", "Controls", "Playwright", "agent-browser", "eref", "kept", "eref `--all`", "kept", "`--all` / agent-browser", "Reachable"],
    [...pages, total].map(({ name, controls, playwright, agentBrowser, folded, foldedKept, all, allKept, reached }) => {
      const own = [folded, share(foldedKept, controls), all, share(allKept, controls)];
      return [name, controls, playwright, agentBrowser, ...own, ratio(all / agentBrowser), reached];
    }),
  );
  const typicalKept = share(median(pages.map((page) => page.foldedKept / Math.max(page.controls, 1))), 1);
  console.log(`The median page keeps ${typicalKept} of its controls. Folds nest at most ${Math.max(...pages.map((page) => page.deepest))} deep.\n`);
  targets([
    ["default snapshots / Playwright's, in total", total.folded / total.playwright, 0.07],
    ["largest default snapshot", Math.max(...pages.map((page) => page.folded)), BUDGET],
    ["largest opened fold", Math.max(...pages.map((page) => page.largestFold)), BUDGET],
    ["`--all` / agent-browser's, median page", median(pages.map((page) => page.all / page.agentBrowser)), 0.75],
    ["visible controls that neither a fold nor a printed name leads to", total.controls - total.reached, 0],
  ]);
  list("Out of reach", pages.flatMap(({ name, unreached }) => unreached.slice(0, 10).map(({ html }) => `${name}: \`${html}\``)));
}

/** @param {import("../run.mjs").Setting} setting */
export default async function ({ pages }) {
  const [eref, peer, reference] = [new Eref(), new AgentBrowser(), await Reference.start()];
  await using([eref, peer, reference], async () => {
    const measured = [];
    for (const page of pages) measured.push(await measure(eref, peer, reference, page));
    report(measured);
  });
}
