// Measures eref beside its peers, and prints Markdown. scripts/bench sets it up; docs/benchmarks.md gives the methods.

import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { parseArgs } from "node:util";

import { CHROMIUM } from "./support/chromium.mjs";
import { must, run } from "./support/process.mjs";
import { Site } from "./support/site.mjs";

/** @typedef {{ site: Site, pages: import("./support/site.mjs").Page[], rounds: number }} Setting */

const PARTS = ["tokens", "refs", "hard", "tasks", "speed", "start", "scale", "jobs", "gateway"];
const USAGE = `usage: scripts/bench [--only PART,...] [--page TEXT] [--rounds N] [PAGE_FOLDER...]
       scripts/bench field ...    real applications; see docs/benchmarks.md

  --only    some of: ${PARTS.join(", ")}
  --page    only the pages with TEXT in their name
  --rounds  how often each timing is taken (5)`;

/** @returns {Promise<Setting & { parts: string[] }>} */
async function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      only: { type: "string", default: PARTS.join() },
      page: { type: "string", default: "" },
      rounds: { type: "string", default: "5" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const [parts, rounds] = [values.only.split(","), Number(values.rounds)];
  const unknown = parts.find((part) => !PARTS.includes(part));
  if (unknown !== undefined) throw new Error(`there is no part "${unknown}".`);
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error("--rounds takes a whole number from 1.");
  const site = await Site.start(positionals);
  const pages = site.corpus.filter(({ name }) => name.includes(values.page));
  if (pages.length === 0) throw new Error(`no page has "${values.page}" in its name.`);
  return { parts, rounds, site, pages };
}

const { parts, ...setting } = await readArguments().catch((error) => {
  console.error(`error: ${error.message}\n${USAGE}`);
  process.exit(2);
});

const browser = (await must(run(CHROMIUM, ["--version"]))).text.match(/^.*?\d+\.[\d.]+/m)?.[0];
const machine = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, ${process.platform}`;
console.log(`${machine}; ${browser}; Node ${process.versions.node}; ${setting.pages.length} pages; ${setting.rounds} rounds\n`);

for (const part of parts) {
  console.log(`## ${part} (load ${loadavg()[0].toFixed(1)} at the start)\n`);
  try {
    await (await import(`./parts/${part}.mjs`)).default(setting);
  } catch (error) {
    console.error(`error in ${part}:`, error);
    process.exitCode = 1;
  }
}
