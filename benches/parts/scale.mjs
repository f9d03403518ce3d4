// How eref's time and memory grow with a page: a table of rows with twin buttons, at three sizes.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { scratch } from "../support/chromium.mjs";
import { addCounter, timeLoop } from "../support/loop.mjs";
import { must, run } from "../support/process.mjs";
import { median, ratio, sum, table, targets } from "../support/report.mjs";
import { Eref } from "../tools/eref.mjs";
import { using } from "../tools/tool.mjs";

const SIZES = [500, 5000, 50_000];
const ELEMENTS_IN_ROW = 10;
/** Edit changes the state of its own row. */
const EDIT = "if (event.target.textContent == 'Edit') event.target.parentNode.lastElementChild.textContent = `edit ${window.edits = -~window.edits % 10}`";

/** @param {number} elements */
function pageOf(elements) {
  const row = (/** @type {number} */ n) =>
    `<tr><td><input type=checkbox aria-label=Select><td><a href="#${n}">Order ${n}</a><td>${(n * 37) % 1000} items<td><button>Edit</button> <button>Delete</button> <span>open</span>`;
  const rows = Array.from({ length: elements / ELEMENTS_IN_ROW }, (_, n) => row(n));
  return `<!doctype html><title>Orders</title><h1>Orders</h1><table onclick="${EDIT}">${rows.join("\n")}</table>`;
}

/** Resident megabytes of the daemon, and of it with its driver and browser. @param {Eref} eref */
async function memory(eref) {
  const daemon = Number(readFileSync(join(eref.home, "run/daemon.pid"), "utf8"));
  const { text } = await must(run("ps", ["-A", "-o", "pid=,ppid=,rss="]));
  const processes = text.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const family = processes.filter(([pid]) => pid === daemon);
  for (const [parent] of family) family.push(...processes.filter(([, ppid]) => ppid === parent));
  return [family[0][2] / 1024, sum(family.map(([, , kilobytes]) => kilobytes)) / 1024];
}

/** Clicks that each change one row. @param {Eref} eref @param {number} rounds */
async function timeEdits(eref, rounds) {
  const firstEdit = (/** @type {string} */ reply) => eref.controls(reply).find(({ name }) => name === "Edit")?.ref;
  let ref = firstEdit((await must(eref.run("snapshot"))).text);
  const times = [];
  for (let round = 1; round <= rounds; round++) {
    const { text, ms } = await must(eref.run("click", `@${ref}`));
    if (!text.includes(`edit ${round % 10}`)) throw new Error(`eref did not show edit ${round}:\n${text}`);
    ref = firstEdit(text) ?? ref;
    times.push(ms);
  }
  return times;
}

/** @param {string} url @param {number} rounds */
function measure(url, rounds) {
  const eref = new Eref();
  return using([eref], async () => {
    const opens = [];
    for (let round = 0; round < rounds; round++) {
      await eref.reset();
      opens.push((await must(eref.run("open", url))).ms);
    }
    const edits = await timeEdits(eref, rounds);
    await addCounter(eref);
    const loops = [];
    for (let round = 0; round < rounds; round++) loops.push(await timeLoop(eref));
    const times = [opens, loops.map(({ changed }) => changed), loops.map(({ unchanged }) => unchanged), loops.map(({ click }) => click), edits];
    return [...times.map(median), ...(await memory(eref))];
  });
}

/** @param {import("../run.mjs").Setting} setting */
export default async function ({ site, rounds }) {
  const folder = scratch();
  const base = site.mount("scale", folder);
  /** @type {number[][]} */
  const figures = [];
  for (const size of SIZES) {
    writeFileSync(join(folder, `${size}.html`), pageOf(size));
    figures.push(await measure(`${base}/${size}.html`, rounds));
  }
  const labels = ["open, ms", "changed snapshot, ms", "unchanged snapshot, ms", "click beside the table, ms", "click that changes a row, ms", "daemon, MB", "with driver and browser, MB"];
  const growth = labels.map((_, at) => Math.max(...figures.slice(1).map((larger, size) => larger[at] / figures[size][at])));
  table(
    ["Elements", ...SIZES.map((size) => size.toLocaleString("en")), "Steepest step"],
    labels.map((label, at) => [label, ...figures.map((figure) => figure[at]), ratio(growth[at])]),
  );
  targets([
    ["time at ten times the elements", Math.max(...growth.slice(0, 5)), 12],
    ["a click that changes a row, at a hundred times the elements", figures[2][4] / figures[0][4], 3],
    ["memory at ten times the elements", Math.max(...growth.slice(5)), 12],
  ]);
}
