// What five tasks cost a model in a real gateway, with eref and with the built-in tool.
//
// Usage: node benches/gateway/run.mjs [ROUNDS [on|off|code]], for Tool Search on or off, or Code Mode, alone.

import { randomUUID } from "node:crypto";

import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

import { EREF, Gateway } from "../../tests/e2e/gateway/rig/gateway.mjs";
import { textOf } from "../../tests/e2e/gateway/rig/model.mjs";
import { repository, Site } from "../support/site.mjs";
import { using } from "../tools/tool.mjs";
import { playBuiltin, playEref, playScripts } from "./players.mjs";
import { TASKS } from "./tasks.mjs";

const ROUNDS = Number(process.argv[2] ?? 3);
const ARMS = [
  { name: "built-in", agent: "plain", tool: "browser", play: playBuiltin({}) },
  { name: "built-in, interactive", agent: "plain", tool: "browser", play: playBuiltin({ interactive: true }) },
  { name: "upgrade", agent: "upgrade", tool: "browser", play: playBuiltin({}) },
  { name: "eref", agent: "beside", tool: "eref", play: playEref },
];
/** The built-in tool has no arm here: a script gets neither the text of its snapshots nor their refs. */
const CODE_ARMS = [{ name: "eref_script", agent: "beside", tool: "eref_script", play: playScripts }, ARMS.at(-1)];
const SETTINGS = {
  on: { title: "Tool Search on", tools: {}, arms: ARMS },
  off: { title: "Tool Search off", tools: { toolSearch: false }, arms: ARMS },
  code: { title: "Code Mode", tools: { codeMode: true }, arms: CODE_ARMS },
};

const sum = (values) => values.reduce((total, value) => total + value, 0);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const tokensOfJson = (value) => (value ? countTokens(JSON.stringify(value)) : 0);
const tokensOfCall = (call) => (call ? countTokens(call.function.name + call.function.arguments) : 0);
const tokensOfMessages = (messages) =>
  sum(messages.map((message) => countTokens(textOf(message)) + sum((message.tool_calls ?? []).map(tokensOfCall))));

function measure({ exchanges }, tool) {
  const definitionOf = (name) => tokensOfJson(exchanges[0].request.tools.find((offered) => offered.function.name === name));
  const browsing = ({ messages }) => definitionOf(tool) + tokensOfMessages(messages.filter((m) => m.role === "tool" || m.tool_calls));
  const sent = sum(exchanges.map(({ call }) => tokensOfCall(call)));
  const once = browsing(exchanges.at(-1).request);
  return {
    calls: exchanges.length - 1,
    once,
    both: once + definitionOf(tool === "eref" ? "browser" : "eref"),
    resent: sent + sum(exchanges.map(({ request }) => browsing(request))),
    whole: sent + sum(exchanges.map(({ request }) => tokensOfJson(request.tools) + tokensOfMessages(request.messages))),
  };
}

async function runTask(gateway, site, arm, task) {
  let seconds;
  const play = async (model) => {
    const started = performance.now();
    await arm.play(model, site.url(task.page), task);
    seconds = (performance.now() - started) / 1000;
  };
  // Only the session that opened a tab can check it.
  const name = randomUUID();
  const [turn, session] = [await gateway.turn(arm.agent, play, name), `${arm.agent}:${name}`];
  const { details, text } = await gateway.browser(session, { action: "act", kind: "evaluate", fn: task.holds });
  if (details?.result !== true) throw new Error(`${arm.name} did not finish "${task.name}": ${text}`);
  await gateway.browser(session, { action: "close", targetId: details.targetId });
  const result = { ...measure(turn, arm.tool), seconds };
  console.error(`${task.name}, ${arm.name}: ${JSON.stringify(result)}`);
  return result;
}

/** For each arm and task, the median of each measure. The arms take turns. */
async function runAll({ tools, arms }, site) {
  const gateway = await Gateway.create();
  return using([gateway], async () => {
    await gateway.run(EREF, "openclaw", "install");
    gateway.configure({
      tools,
      agents: { ownership: "explicit", entries: { main: {}, plain: { tools: { deny: ["eref"] } }, beside: {}, upgrade: {} } },
      plugins: { entries: { eref: { config: { agents: { upgrade: { mode: "upgrade" } } } } } },
    });
    await gateway.start();
    await gateway.eref("main", "open");
    // An agent's first turn is slow.
    for (const arm of arms.slice(1)) await runTask(gateway, site, arm, TASKS[0]);
    const runs = arms.map(() => TASKS.map(() => []));
    for (let round = 0; round < ROUNDS; round++) {
      for (const [t, task] of TASKS.entries()) {
        for (const [a, arm] of arms.entries()) runs[a][t].push(await runTask(gateway, site, arm, task));
      }
    }
    const medians = (samples) => Object.fromEntries(Object.keys(samples[0]).map((key) => [key, median(samples.map((run) => run[key]))]));
    return runs.map((tasks) => tasks.map(medians));
  });
}

function report({ title, arms }, results) {
  const bases = arms.slice(0, -1).slice(0, 2);
  const row = (cells) => console.log(`| ${cells.join(" | ")} |`);
  const show = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });
  const line = (label, values) => row([label, ...values.map(show), ...values.slice(0, bases.length).map((base) => (values.at(-1) / base).toFixed(2))]);
  const head = [title, ...arms.map((arm) => arm.name), ...bases.map((arm) => `eref / ${arm.name}`)];
  row(head);
  row(head.map(() => "---"));
  const labels = {
    once: "tokens, each counted once",
    both: "the same, with the unused tool's definition",
    resent: "tokens, as resent with each request",
    whole: "tokens of whole requests",
    calls: "tool calls",
    seconds: "seconds",
  };
  for (const [key, label] of Object.entries(labels)) line(label, results.map((tasks) => sum(tasks.map((task) => task[key]))));
  for (const [t, task] of TASKS.entries()) line(`once: ${task.name}`, results.map((tasks) => tasks[t].once));
  console.log();
}

const site = await Site.start([]);
site.mount("eref", repository("examples"));
for (const setting of process.argv[3] ? [SETTINGS[process.argv[3]]] : Object.values(SETTINGS)) {
  report(setting, await runAll(setting, site));
}
