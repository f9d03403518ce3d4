// What each tool spends to show the main pages of the applications, with no model.

import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { must } from "../support/process.mjs";
import { sum, table, targets, tokens } from "../support/report.mjs";
import { APPS, SOURCES, serve, stop } from "./apps.mjs";
import { TOOLS, runTool } from "./trial.mjs";

/** What a page draws late is a part of seeing it, so each tool looks again after this long. */
const DRAWING_MS = 2000;
/** @type {Record<string, { selector: string, look: string[] }>} */
const HABITS = { eref: { selector: "css=", look: ["snapshot", "--diff"] }, "agent-browser": { selector: "", look: ["snapshot", "-i"] } };

/** @typedef {{ origin: string, login: { path: string, fields: Record<string, string> } | null, pages: { path: string, needs: string[] }[] }} Route */

/** @param {string} folder @param {string} tool @param {string} app @param {Route} route */
async function repliesOf(folder, tool, app, { origin, login, pages }) {
  const ask = async (/** @type {string[]} */ ...args) => (await must(runTool(folder, tool, app, args))).text;
  try {
    if (login) {
      await ask("open", origin + login.path);
      for (const [selector, value] of Object.entries(login.fields)) await ask("fill", HABITS[tool].selector + selector, value);
      await ask("press", "Enter");
      await sleep(DRAWING_MS);
    }
    await ask("open", "about:blank");
    const replies = [];
    for (const { path } of pages) replies.push(`${await ask("open", origin + path)}\n${await sleep(DRAWING_MS).then(() => ask(...HABITS[tool].look))}\n`);
    return replies;
  } finally {
    await runTool(folder, tool, app, [TOOLS[tool].quit]);
  }
}

export async function tour() {
  const folder = mkdtempSync(join(tmpdir(), "eref-tour-"));
  // Gitea may run as another user.
  chmodSync(folder, 0o755);
  const rows = [];
  // The tour is what replies are tuned on, so an application that must stay unseen has none.
  for (const app of Object.keys(APPS).filter((name) => existsSync(join(SOURCES, name, "tour.json")))) {
    /** @type {Route} */
    const route = JSON.parse(readFileSync(join(SOURCES, app, "tour.json"), "utf8"));
    try {
      await serve(app, join(folder, app));
      const [own, peer] = [await repliesOf(folder, "eref", app, route), await repliesOf(folder, "agent-browser", app, route)];
      rows.push(...route.pages.map(({ path, needs }, at) => ({ page: app + path, own: tokens(own[at]), peer: tokens(peer[at]), missing: needs.filter((text) => !own[at].includes(text)) })));
    } finally {
      await stop(join(folder, app));
    }
  }
  rmSync(folder, { recursive: true, maxRetries: 5 });
  const [own, peer] = [sum(rows.map((row) => row.own)), sum(rows.map((row) => row.peer))];
  table(["Page", "eref", "agent-browser", "Missing"], [...rows.map((row) => [row.page, row.own, row.peer, row.missing.join(", ")]), ["total", own, peer, ""]]);
  targets([["tokens / agent-browser's", own / peer, 0.35], ["needed texts that are missing", sum(rows.map((row) => row.missing.length)), 0]]);
}
