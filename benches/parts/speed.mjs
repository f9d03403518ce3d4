// How long the commands of an agent's loop take on each page, as whole processes, with the tools taking turns.

import { setTimeout as sleep } from "node:timers/promises";

import { ENTRANCE_MS } from "../support/reference.mjs";
import { inTurn, median, progress, ratio, table, targets } from "../support/report.mjs";
import { addCounter, timeLoop } from "../support/loop.mjs";
import { AgentBrowser } from "../tools/agent-browser.mjs";
import { Eref } from "../tools/eref.mjs";
import { PlaywrightMcp } from "../tools/playwright-mcp.mjs";
import { andLook, performAll, using } from "../tools/tool.mjs";

/** @import { Tool } from "../tools/tool.mjs" */

const LABELS = {
  changed: "snapshot of a page that changed",
  unchanged: "snapshot of an unchanged page",
  click: "click and see the result",
  open: "open a page and see it (once)",
};
const MEASURES = /** @type {(keyof typeof LABELS)[]} */ (Object.keys(LABELS));

/** For each measure, each tool's median. @param {Tool[]} tools @param {string} url @param {number} rounds @param {number} turn */
async function timePage(tools, url, rounds, turn) {
  progress(url);
  const samples = new Map(tools.map((tool) => [tool, /** @type {Partial<Record<keyof typeof LABELS, number>>[]} */ ([])]));
  for (const tool of tools) await tool.reset();
  for (const tool of inTurn(tools, turn)) {
    samples.get(tool)?.push({ open: (await performAll(tool, andLook(tool, [{ verb: "open", value: url }]))).ms });
    await addCounter(tool);
  }
  await sleep(ENTRANCE_MS);
  for (let round = 0; round < rounds; round++) {
    for (const tool of inTurn(tools, turn + round)) samples.get(tool)?.push(await timeLoop(tool));
  }
  return MEASURES.map((measure) => [...samples.values()].map((taken) => median(taken.flatMap((sample) => sample[measure] ?? []))));
}

/** @param {import("../run.mjs").Setting} setting */
export default async function ({ pages, rounds }) {
  const tools = [new Eref(), new AgentBrowser(), new PlaywrightMcp()];
  await using(tools, async () => {
    await timePage(tools, pages[0].url, 1, 0); // Starts and warms each tool.
    /** @type {number[][][]} By page, measure and tool. */
    const times = [];
    for (const [turn, { url }] of pages.entries()) times.push(await timePage(tools, url, rounds, turn));
    table(
      [`ms: ${tools.map(({ name }) => name).join(" / ")}`, ...Object.values(LABELS)],
      pages.map(({ name }, at) => [name, ...times[at].map((byTool) => byTool.map(Math.round).join(" / "))]),
    );
    const ratios = (/** @type {number} */ measure, /** @type {number} */ peer) => times.map((page) => page[measure][0] / page[measure][peer]);
    table(
      ["Median page, ms", ...tools.map(({ name }) => name), "eref / agent-browser", "on the worst page", "eref / playwright-mcp"],
      Object.values(LABELS).map((label, measure) => [
        label,
        ...tools.map((_, tool) => median(times.map((page) => page[measure][tool]))),
        ...[median(ratios(measure, 1)), Math.max(...ratios(measure, 1)), median(ratios(measure, 2))].map(ratio),
      ]),
    );
    targets([
      [`${LABELS.changed} / agent-browser's`, median(ratios(0, 1)), 0.25],
      ["the same on the worst page", Math.max(...ratios(0, 1)), 0.8],
      [`${LABELS.unchanged} / agent-browser's`, median(ratios(1, 1)), 0.2],
      [`${LABELS.click} / agent-browser's`, median(ratios(2, 1)), 0.4],
      ["the same on the worst page", Math.max(...ratios(2, 1)), 0.8],
    ]);
  });
}
