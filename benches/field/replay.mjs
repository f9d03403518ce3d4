// Whether the workflows that a trial recorded do its tasks again: on fresh data, and among records added since.

import { chmodSync, cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { table, tokens } from "../support/report.mjs";
import { PRISTINE, crowd, serve, start, stop } from "./apps.mjs";
import { runTool, settingOf, tasksOf, verdict, workflowOf } from "./trial.mjs";

/** These tasks change nothing. */
const QUESTIONS = ["gitea-count", "django-total", "wagtail-count"];

/** @param {string} workflow @param {string} app @param {boolean} isCrowded */
async function replayOne(workflow, app, isCrowded) {
  const folder = mkdtempSync(join(tmpdir(), "eref-replay-"));
  // Gitea may run as another user.
  chmodSync(folder, 0o755);
  const [data, before] = [join(folder, app), isCrowded ? join(folder, "before") : PRISTINE];
  const tasks = tasksOf(app).filter(({ id }) => !QUESTIONS.includes(id));
  const variables = tasks[0].login ? ["--var", `PASSWORD=${tasks[0].login.password}`] : [];
  try {
    await serve(app, data);
    if (isCrowded) {
      crowd(app, data);
      // A database that is copied in mid-write cannot be opened for reading.
      await stop(data);
      cpSync(data, join(before, app), { recursive: true });
      await start(app, data);
    }
    const { ok, text, ms } = await runTool(folder, "eref", app, ["run", "--file", workflow, ...variables]);
    if (!ok) console.error(`${text}\n`);
    await Promise.all([runTool(folder, "eref", app, ["shutdown"]), stop(data)]);
    return { ok, text, ms, outcomes: tasks.map(({ id }) => verdict(folder, id, "", before)) };
  } finally {
    await stop(data);
    rmSync(folder, { recursive: true });
  }
}

/** @param {string} trial */
export async function replay(trial) {
  const rows = [];
  for (const app of settingOf(trial).apps) {
    const workflow = workflowOf(trial, app);
    if (!existsSync(workflow)) throw new Error(`there is no ${workflow}. Finish a trial with eref first.`);
    for (const isCrowded of [false, true]) {
      const { ok, text, ms, outcomes } = await replayOne(workflow, app, isCrowded);
      if (!ok || outcomes.some((outcome) => outcome !== "right")) process.exitCode = 1;
      rows.push([app, isCrowded ? "with more records" : "fresh", ok ? "ran" : "STOPPED", outcomes.join(", "), tokens(text), ms / 1000]);
    }
  }
  table(["Application", "Data", "Workflow", "Outcomes", "Tokens", "Seconds"], rows);
}
