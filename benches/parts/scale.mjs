// How eref's time and memory grow with a page: a table of rows with twin buttons, at four sizes.

import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { scratch } from "../support/chromium.mjs";
import { addCounter, timeLoop } from "../support/loop.mjs";
import { memory } from "../support/memory.mjs";
import { must } from "../support/process.mjs";
import { median, table, targets } from "../support/report.mjs";
import { Eref } from "../tools/eref.mjs";
import { using } from "../tools/tool.mjs";

const SIZES = [100, 1000, 10_000, 100_000];
/** Chromium itself takes longer than eref's default timeout to lay the largest out. */
const PATIENCE = "300s";
/** Edit changes the state of its own row. */
const EDIT = "if (event.target.textContent == 'Edit') event.target.parentNode.lastElementChild.textContent = `edit ${window.edits = -~window.edits % 10}`";

/** @param {number} length */
function pageOf(length) {
  const row = (/** @type {number} */ n) =>
    `<tr><td><input type=checkbox aria-label=Select><td><a href="#${n}">Order ${n}</a><td>${(n * 37) % 1000} items<td><button>Edit</button> <button>Delete</button> <span>open</span>`;
  const rows = Array.from({ length }, (_, n) => row(n));
  return `<!doctype html><title>Orders</title><h1>Orders</h1><table onclick="${EDIT}">${rows.join("\n")}</table>`;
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
      opens.push((await must(eref.run("open", url, "--timeout", PATIENCE))).ms);
    }
    const edits = await timeEdits(eref, rounds);
    await addCounter(eref);
    const loops = [];
    for (let round = 0; round < rounds; round++) loops.push(await timeLoop(eref));
    const times = [opens, loops.map(({ changed }) => changed), loops.map(({ unchanged }) => unchanged), loops.map(({ click }) => click), edits];
    const { daemon, all } = await memory(eref.home);
    return [...times.map(median), daemon, all];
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
    figures.push(await measure(`${base}/${size}.html`, size > 10_000 ? 1 : rounds));
  }
  const labels = ["open, ms", "changed snapshot, ms", "unchanged snapshot, ms", "click beside the table, ms", "click that changes a row, ms", "daemon, MB", "with driver and browser, MB"];
  table(
    ["Rows", ...SIZES.map((size) => size.toLocaleString("en"))],
    labels.map((label, at) => [label, ...figures.map((figure) => figure[at])]),
  );
  targets([
    ["a click beside 10,000 rows / beside 1,000", figures[2][3] / figures[1][3], 2],
    ["a click that changes one of 10,000 rows / of 1,000", figures[2][4] / figures[1][4], 2],
  ]);
}
