// One trial: a folder with the applications' data, a brief for a model, and the log of that model's calls.

import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { run } from "../support/process.mjs";
import { sum, table } from "../support/report.mjs";
import { repository } from "../support/site.mjs";
import { APPS, PRISTINE, SOURCES, serve, stop } from "./apps.mjs";
import { billed } from "./bill.mjs";

/** @type {Record<string, { program: () => string, home: string, quit: string, guide: (program: string) => Promise<string> }>} */
export const TOOLS = {
  eref: { program: () => process.env.EREF ?? "eref", home: "EREF_HOME", quit: "shutdown", guide: async () => readFileSync(repository("plugin/skills/eref/SKILL.md"), "utf8") },
  "agent-browser": {
    program: () => repository(`benches/node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`),
    home: "HOME",
    quit: "close",
    guide: async (program) => (await run(program, ["skills", "get", "core"])).text,
  },
};

/** @param {string} app @returns {{ id: string, login: { password: string } | null }[]} */
export const tasksOf = (app) => JSON.parse(readFileSync(join(SOURCES, app, "tasks.json"), "utf8"));

/** Where a trial with eref keeps the recording of its session with an application. @param {string} folder @param {string} app */
export const workflowOf = (folder, app) => join(folder, `${app}.eref`);

/** Runs a tool in the session that it has for one application. @param {string} folder @param {string} tool @param {string} app @param {string[]} args @param {string} [program] */
export function runTool(folder, tool, app, args, program = TOOLS[tool].program()) {
  const home = join(folder, `${tool}-${app}`);
  mkdirSync(home, { recursive: true });
  return run(program, args, { ...process.env, [TOOLS[tool].home]: home, AGENT_BROWSER_EXECUTABLE_PATH: process.env.EREF_BROWSER });
}

/** A trial that lists no applications has those whose data it holds. @param {string} folder @returns {{ tool: string, program: string, apps: string[] }} */
export const settingOf = (folder) => ({ apps: Object.keys(APPS).filter((app) => existsSync(join(folder, app))), ...JSON.parse(readFileSync(join(folder, "trial.json"), "utf8")) });

/** @param {string} folder @param {string} tool @param {string[]} asked the applications, or none for all */
export async function begin(folder, tool, asked) {
  const unknown = asked.find((app) => !Object.hasOwn(APPS, app));
  if (unknown !== undefined) throw new Error(`there is no application "${unknown}". Choose from ${Object.keys(APPS).join(", ")}.`);
  const apps = asked.length > 0 ? [...new Set(asked)] : Object.keys(APPS);
  if (existsSync(folder)) throw new Error(`${folder} exists. Each trial needs a new folder.`);
  mkdirSync(folder, { recursive: true });
  const program = TOOLS[tool].program();
  writeFileSync(join(folder, "trial.json"), JSON.stringify({ tool, program, apps }));
  for (const app of apps) await serve(app, join(folder, app));
  const call = [process.execPath, join(import.meta.dirname, "run.mjs"), "call", folder].map((word) => `'${word.replaceAll("'", String.raw`'\''`)}'`).join(" ");
  writeFileSync(join(folder, "browse"), `#!/bin/sh\nEREF_BROWSER=\${EREF_BROWSER:-$(command -v chromium)} exec ${call} "$@"\n`, { mode: 0o755 });
  const brief = [
    "Do these tasks with a command-line browser tool, whose guide follows them.",
    `Run it only as \`${join(folder, "browse")} TASK_ID ARGS...\`, where ARGS would follow the tool's name. Use the id \`learn\` to read its help.`,
    "Do not filter its output, read other files, or reach the applications in another way. Each application has one browser session, which all its tasks share, so a sign-in lasts.",
    "You pay for every token and every turn. You may batch steps, and chain calls on one shell line. Get each task right and change nothing else.",
    ...apps.flatMap(tasksOf).map((task) => JSON.stringify(task)),
    await TOOLS[tool].guide(program),
  ];
  writeFileSync(join(folder, "brief.md"), `${brief.join("\n\n")}\n`);
  console.log(`Give ${join(folder, "brief.md")} to a model that can run shell commands.`);
}

/** What the calls of one shell line have in common: their process group. */
const shellLine = () => spawnSync("ps", ["-o", "pgid=", "-p", String(process.pid)], { encoding: "utf8" }).stdout.trim();

/** @param {string} folder @param {string} task @param {string[]} args */
export async function call(folder, task, args) {
  const { tool, program, apps } = settingOf(folder);
  if (task !== "learn" && !apps.flatMap(tasksOf).some(({ id }) => id === task)) throw new Error(`there is no task "${task}".`);
  const { ok, text, ms } = await runTool(folder, tool, task.split("-")[0], args, program);
  appendFileSync(join(folder, "calls.jsonl"), `${JSON.stringify({ task, args, reply: text, ok, ms, line: shellLine() })}\n`);
  console.log(text);
  process.exitCode = ok ? 0 : 1;
}

/** Whether a task was done and nothing else changed, by the application's own files. @param {string} folder @param {string} task @param {string} answer @param {string} [before] the data as it was */
export function verdict(folder, task, answer, before = PRISTINE) {
  const script = "import pathlib, runpy, sys; runpy.run_path(sys.argv[1])[sys.argv[2]](pathlib.Path(sys.argv[3]), sys.argv[4])";
  const args = ["-B", "-c", script, join(SOURCES, task.split("-")[0], "check.py"), task.replaceAll("-", "_"), folder, answer];
  const { status, stderr } = spawnSync("python3", args, { encoding: "utf8", env: { ...process.env, PYTHONPATH: SOURCES, FIELD_PRISTINE: before } });
  return status === 0 ? "right" : `WRONG: ${stderr.trim().split("\n").at(-1)}`;
}

/** @param {string} folder @param {Record<string, string>} answers by the id of each task that asks a question */
export async function finish(folder, answers) {
  const { tool, program, apps } = settingOf(folder);
  for (const app of apps) {
    if (tool === "eref") writeFileSync(workflowOf(folder, app), `${(await runTool(folder, tool, app, ["log", "--as-workflow"], program)).text}\n`);
    await Promise.all([runTool(folder, tool, app, [TOOLS[tool].quit], program), stop(join(folder, app))]);
  }
  const log = join(folder, "calls.jsonl");
  const logged = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").map((line) => JSON.parse(line)) : [];
  const calls = billed(logged.filter(({ task }) => task !== "learn"));
  const figures = (/** @type {typeof calls} */ own) => {
    const total = (/** @type {"turns" | "pictures" | "tokens" | "bill" | "ms"} */ key) => sum(own.map((each) => each[key]));
    return [total("bill"), total("turns"), own.length, own.filter(({ ok }) => !ok).length, total("pictures"), total("tokens"), total("ms") / 1000];
  };
  const rows = apps.flatMap(tasksOf).map(({ id }) => [id, verdict(folder, id, answers[id] ?? ""), ...figures(calls.filter(({ task }) => task === id))]);
  table(["Task", "Outcome", "Bill", "Turns", "Calls", "Errors", "Screenshots", "Tokens", "Seconds"], [...rows, [tool, "", ...figures(calls)]]);
  process.exitCode = rows.every(([, outcome]) => outcome === "right") ? 0 : 1;
}
