// Soak benchmark: many sessions at once, or many kills. docs/security.md gives the method.
//
//   node benches/soak/run.mjs load  [--sessions 20] [--actions 10000]
//   node benches/soak/run.mjs kills [--kills 100] [--seed 1]
//
// EREF names the binary (target/release/eref). It prints JSON, and exits 1 if anything went wrong.

import { parseArgs } from "node:util";
import { kills } from "./kills.mjs";
import { load } from "./load.mjs";
import { Rig } from "./rig.mjs";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    sessions: { type: "string", default: "20" },
    actions: { type: "string", default: "10000" },
    kills: { type: "string", default: "100" },
    seed: { type: "string", default: "1" },
  },
});
const settings = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, Number(value)]));
const run = new Map(Object.entries({ load, kills })).get(positionals[0]);
if (!run || !Object.values(settings).every((value) => Number.isInteger(value) && value > 0)) {
  console.error("usage: run.mjs load [--sessions N] [--actions N] | kills [--kills N] [--seed N]");
  process.exit(2);
}

const rig = await Rig.start();
process.once("SIGINT", () => rig.stop().then(() => process.exit(130)));
const started = Date.now();
let figures;
try {
  figures = await run(rig, settings);
} finally {
  await rig.stop();
}
const seconds = Math.round((Date.now() - started) / 1000);
console.log(JSON.stringify({ ...figures, seconds, problems: rig.problems }, null, 2));
process.exitCode = rig.problems.length > 0 ? 1 : 0;
