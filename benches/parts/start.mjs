// Starting from nothing, and what a client process costs before it does any work.

import { setTimeout as sleep } from "node:timers/promises";

import { must, run } from "../support/process.mjs";
import { inTurn, median, table, targets } from "../support/report.mjs";
import { AgentBrowser, BINARY } from "../tools/agent-browser.mjs";
import { Eref, EREF } from "../tools/eref.mjs";
import { PlaywrightMcp } from "../tools/playwright-mcp.mjs";
import { andLook, performAll, using } from "../tools/tool.mjs";

const CLIENT_STARTS = 100;
/** For the last tool's browser to be gone. */
const PAUSE_MS = 500;

/** With no process of the tool running, and a new profile. @param {import("../tools/tool.mjs").Tool} tool @param {string} url */
async function coldStart(tool, url) {
  await sleep(PAUSE_MS);
  const { text, ms } = await using([tool], () => performAll(tool, andLook(tool, [{ verb: "open", value: url }])));
  if (!text.includes("Sign In")) throw new Error(`${tool.name} did not show the page:\n${text}`);
  return ms;
}

/** In a shell's loop, since spawning from Node takes longer than what is measured here. @param {string} program */
async function clientStart(program) {
  const loop = `for _ in $(seq ${CLIENT_STARTS}); do "$0" --version || exit; done >/dev/null`;
  return (await must(run("sh", ["-c", loop, program], { ...process.env, AGENT_BROWSER_NO_VERSION_CHECK: "1" }))).ms / CLIENT_STARTS;
}

/** The median of what each of `timings` returns, after a round that fills the caches. @param {(() => Promise<number>)[]} timings @param {number} rounds */
async function medians(timings, rounds) {
  const samples = new Map(timings.map((timing) => [timing, /** @type {number[]} */ ([])]));
  for (let round = 0; round <= rounds; round++) {
    for (const timing of inTurn(timings, round)) samples.get(timing)?.push(await timing());
  }
  return [...samples.values()].map((taken) => median(taken.slice(1)));
}

/** @param {import("../run.mjs").Setting} setting */
export default async function ({ site, rounds }) {
  const url = site.url("/lte/pages/examples/login.html");
  const cold = await medians([Eref, AgentBrowser, PlaywrightMcp].map((Kind) => () => coldStart(new Kind(), url)), rounds);
  const [own, peers] = await medians([EREF, BINARY].map((program) => () => clientStart(program)), rounds);
  table(
    ["ms", "eref", "agent-browser", "playwright-mcp"],
    [
      ["cold start to first snapshot", ...cold],
      ["client alone", own, peers, ""],
    ],
  );
  targets([
    ["cold start / agent-browser's", cold[0] / cold[1], 1],
    ["client alone, ms", own, 5],
  ]);
}
