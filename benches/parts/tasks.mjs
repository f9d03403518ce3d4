// Whole tasks, played by a scripted model that acts only on refs it was shown, and reads no more than it needs.

import { inTurn, median, progress, ratio, sum, table, targets, tokens } from "../support/report.mjs";
import { TASKS } from "../support/tasks.mjs";
import { AgentBrowser } from "../tools/agent-browser.mjs";
import { Eref } from "../tools/eref.mjs";
import { PlaywrightMcp } from "../tools/playwright-mcp.mjs";
import { andLook, performAll, using } from "../tools/tool.mjs";

/** @import { Intent, Round, Task } from "../support/tasks.mjs" */
/** @import { Call, Control, Step, Tool } from "../tools/tool.mjs" */

const ROLES = {
  click: ["button", "link", "columnheader"],
  fill: ["input", "textbox", "searchbox", "spinbutton"],
  select: ["select", "combobox"],
};
const MEASURES = /** @type {const} */ (["tokens", "calls", "commands", "ms"]);

/** @param {Control[][]} views what was shown of this page, the latest first @param {Intent} intent */
function refOf(views, { verb, name: wanted, skip = 0 }) {
  const matches = (/** @type {Control} */ { role, name }) => ROLES[verb].includes(role) && new RegExp(wanted).test(name);
  return views.flat().filter(matches)[skip]?.ref;
}

/**
 * What the model adds to a round's call. It knows beforehand what it will need, so a peer never looks in vain.
 * @param {Tool} tool @param {Round} round @param {boolean} isLast @returns {Step[]}
 */
function followUp(tool, { loads, reads }, isLast) {
  /** @type {Step[]} */
  const steps = loads ? [{ verb: "arrive", value: `**/${loads}` }] : [];
  if (reads && (loads || !tool.showsChanges)) steps.push({ verb: "read" });
  const readingShowsRefs = reads && tool instanceof PlaywrightMcp;
  if (!loads || isLast || readingShowsRefs) return steps;
  // A batch of eref's that ends in a read does not show the page.
  return reads ? [...steps, { verb: "look" }] : andLook(tool, steps);
}

/** @param {Tool} tool @param {string} url @param {Task} task */
async function play(tool, url, task) {
  /** @type {Call[]} */
  const calls = [];
  /** @type {Control[][]} */
  let views = [];
  /** @param {Step[]} steps */
  const take = async (steps) => {
    const done = await performAll(tool, steps);
    calls.push(...done.calls);
    views.unshift(tool.controls(done.text));
    return done.text;
  };
  const fail = (/** @type {string} */ what) => new Error(`${tool.name}, "${task.name}": ${what}, after\n${calls.at(-1)?.text}`);
  await take(andLook(tool, [{ verb: "open", value: url }]));
  for (const round of task.rounds) {
    const lacksRef = () => round.intents.some((intent) => !refOf(views, intent));
    if (lacksRef()) await take([{ verb: "look" }]);
    if (lacksRef()) throw fail("a control was not shown");
    const steps = round.intents.map((intent) => ({ verb: intent.verb, ref: refOf(views, intent), value: intent.value }));
    if (round.loads) views = [];
    const reply = await take([...steps, ...followUp(tool, round, round === task.rounds.at(-1))]);
    if (round.reads && !reply.includes(round.reads) && !(await take([{ verb: "read" }])).includes(round.reads)) throw fail(`never read ${round.reads}`);
    const checks = [round.loads && `location.pathname.endsWith("${round.loads}")`, round.holds].filter(Boolean);
    if (checks.length > 0 && !(await tool.evaluate(checks.join(" && ")))) throw fail(`${checks} is false`);
  }
  // A page left open would go on animating in the next tool's time.
  await tool.reset();
  if (process.env.BENCH_TRANSCRIPT) console.error(calls.map(({ sent, text, ms }) => `> ${tool.name} ${sent} (${Math.round(ms)} ms)\n${text}\n`).join("\n"));
  return {
    tokens: sum(calls.map(({ sent, text }) => tokens(sent) + tokens(text))),
    calls: calls.length,
    commands: sum(calls.map(({ commands }) => commands)),
    ms: sum(calls.map(({ ms }) => ms)),
  };
}

/** @param {import("../run.mjs").Setting} setting */
export default async function ({ site, rounds }) {
  const tools = [new Eref(), new AgentBrowser(), new AgentBrowser({ batches: false }), new PlaywrightMcp()];
  await using(tools, async () => {
    /** @type {({ tool: Tool, task: Task, round: number } & Awaited<ReturnType<typeof play>>)[]} */
    const runs = [];
    // Round 0 counts, each task in a new session because refs grow longer with use. The other rounds time.
    for (let round = 0; round <= rounds; round++) {
      for (const task of TASKS) {
        progress(`round ${round}: ${task.name}`);
        for (const tool of inTurn(tools, round)) {
          if (round === 0) {
            await tool.stop();
            await tool.reset();
          }
          runs.push({ tool, task, round, ...(await play(tool, site.url(task.path), task)) });
        }
      }
    }
    /** For each tool, the sum of its medians. @param {(typeof MEASURES)[number]} measure */
    const totals = (measure, tasks = TASKS) => {
      const taken = runs.filter(({ round }) => (measure === "ms" ? round > 0 : round === 0));
      return tools.map((tool) => sum(tasks.map((task) => median(taken.filter((run) => run.tool === tool && run.task === task).map((run) => run[measure])))));
    };
    const row = (/** @type {string} */ label, /** @type {number[]} */ [own, ...peers]) => [
      label,
      own,
      ...peers.map((peer) => `${Math.round(peer).toLocaleString("en")} (${ratio(own / peer)})`),
    ];
    table(
      ["Five tasks (eref / peer)", ...tools.map(({ name }) => name)],
      [
        ...MEASURES.map((measure) => row(measure, totals(measure))),
        ...["tokens", "ms"].flatMap((measure) => TASKS.map((task) => row(`${measure}: ${task.name}`, totals(measure === "ms" ? "ms" : "tokens", [task])))),
      ],
    );
    const [spent, calls, times] = [totals("tokens"), totals("calls"), totals("ms")];
    targets([
      ["tokens / agent-browser's, the cheaper way", spent[0] / Math.min(spent[1], spent[2]), 0.6],
      ["calls less agent-browser's, the shorter way", calls[0] - Math.min(calls[1], calls[2]), -1],
      ["time / agent-browser's, the quicker way", times[0] / Math.min(times[1], times[2]), 0.7],
      ["time / playwright-mcp's", times[0] / times[3], 0.3],
    ]);
  });
}
