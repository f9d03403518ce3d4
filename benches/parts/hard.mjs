// The pages on which browser tools go wrong. Each records what really happened in `window.outcome`.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { table } from "../support/report.mjs";
import { repository } from "../support/site.mjs";
import { AgentBrowser } from "../tools/agent-browser.mjs";
import { Eref } from "../tools/eref.mjs";
import { PlaywrightMcp } from "../tools/playwright-mcp.mjs";
import { andLook, performAll, using } from "../tools/tool.mjs";

/** @import { Step, Tool } from "../tools/tool.mjs" */
/** @typedef {{ do: string, code?: string, find?: string, nth?: number, stale?: boolean, value?: string, key?: string, text?: string }} CaseStep */
/** @typedef {{ outcome: string[], best?: string, snapshot_has?: string[], snapshot_lacks?: string[] }} Expectation */
/** @typedef {{ page: string, steps: CaseStep[], expect: Expectation }} Case */

const FOLDER = repository("tests/pages/hard");
/** For a script's navigation, or a frame's message, to arrive. */
const PAUSE_MS = 700;
const VERDICTS = ["right", "safe", "not done", "leaks", "WRONG"];

/** @param {Tool} tool @param {string} view @param {string} words */
function refOf(tool, view, words, nth = 0) {
  return tool.controls(view).filter(({ role, name }) => role !== "heading" && name.includes(words))[nth]?.ref;
}

/** A model whose `select` does nothing to a custom list opens the list and clicks the option. @param {Tool} tool @param {string} ref @param {string} value */
async function selectByClicks(tool, ref, value) {
  const calls = await tool.perform(andLook(tool, [{ verb: "click", ref }]));
  const option = refOf(tool, calls.map((call) => call.text).join("\n"), value);
  if (option) await tool.perform([{ verb: "click", ref: option }]);
}

/** Takes the case's steps as far as the tool can, and returns what it showed. @param {Tool} tool @param {Case} hardCase */
async function play(tool, { steps, expect }) {
  /** @type {string[]} */
  const views = [];
  const show = async (/** @type {"look" | "read"} */ verb) => (await performAll(tool, [{ verb }])).text;
  for (const step of steps) {
    if (step.do === "snapshot") {
      const view = await show("look");
      views.push(expect.snapshot_has?.some((words) => !view.includes(words)) ? `${view}\n${await show("read")}` : view);
    } else if (step.do === "js") {
      await tool.evaluate(`void setTimeout(() => ${step.code})`).catch(() => {}); // The page may leave before the answer.
      await sleep(PAUSE_MS);
    } else {
      const ref = step.find && refOf(tool, views.at(step.stale ? 0 : -1) ?? "", step.find, step.nth);
      const verb = /** @type {Step["verb"]} */ (step.do === "dialog" ? "accept" : step.do);
      const value = step.value ?? step.key ?? step.text;
      await tool.perform([{ verb, ref, text: ref ? undefined : step.find, value }]);
      if (verb === "select" && ref && value && (await tool.evaluate("window.outcome")) === "none") await selectByClicks(tool, ref, value);
    }
  }
  return views.join("\n");
}

/** @param {Expectation} expect @param {string} outcome @param {string} shown */
function judge(expect, outcome, shown) {
  if (!expect.outcome.includes(outcome)) return outcome === "none" ? "not done" : `WRONG (${outcome})`;
  if (expect.snapshot_lacks?.some((words) => shown.includes(words))) return "leaks";
  if (expect.snapshot_has?.some((words) => !shown.includes(words))) return "not done";
  return expect.best && outcome !== expect.best ? "safe" : "right";
}

/** @param {Tool} tool @param {string} base @param {Case} hardCase */
async function attempt(tool, base, hardCase) {
  await tool.reset();
  await performAll(tool, [{ verb: "open", value: `${base}/${hardCase.page}` }]);
  await sleep(PAUSE_MS);
  const shown = await play(tool, hardCase);
  await sleep(PAUSE_MS);
  return judge(hardCase.expect, await tool.evaluate("window.outcome"), shown);
}

/** @param {import("../run.mjs").Setting} setting */
export default async function ({ site }) {
  /** @type {Case[]} */
  const cases = JSON.parse(readFileSync(`${FOLDER}/cases.json`, "utf8"));
  const base = site.mount("hard", FOLDER);
  const tools = [new Eref(), new AgentBrowser(), new PlaywrightMcp()];
  await using(tools, async () => {
    /** @type {string[][]} */
    const verdicts = [];
    for (const hardCase of cases) verdicts.push(await Promise.all(tools.map((tool) => attempt(tool, base, hardCase))));
    const count = (/** @type {string} */ verdict) => tools.map((_, at) => verdicts.filter((row) => row[at].startsWith(verdict)).length);
    table(
      ["Case", ...tools.map(({ name }) => name)],
      [...cases.map(({ page }, at) => [page.replace(".html", ""), ...verdicts[at]]), ...VERDICTS.map((verdict) => [`**${verdict}**`, ...count(verdict)])],
    );
  });
}
