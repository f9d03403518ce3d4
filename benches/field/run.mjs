// Measures eref and agent-browser on real applications. `scripts/bench field` sets it up; docs/benchmarks.md gives the method.

import { chmodSync } from "node:fs";
import { resolve } from "node:path";

import { replay } from "./replay.mjs";
import { tour } from "./tour.mjs";
import { TOOLS, begin, call, finish } from "./trial.mjs";

const USAGE = `usage: scripts/bench field tour
       scripts/bench field begin FOLDER eref|agent-browser [APPLICATION...]
       scripts/bench field finish FOLDER [TASK=ANSWER...]
       scripts/bench field replay FOLDER`;

const [command, folder, ...rest] = process.argv.slice(2);
try {
  // npm leaves it unexecutable when install scripts are off.
  if (command !== "call") chmodSync(TOOLS["agent-browser"].program(), 0o755);
  if (command === "tour") await tour();
  else if (command === "begin" && folder && Object.hasOwn(TOOLS, rest[0])) await begin(resolve(folder), rest[0], rest.slice(1));
  else if (command === "call" && folder) await call(folder, rest[0], rest.slice(1));
  else if (command === "finish" && folder) await finish(resolve(folder), Object.fromEntries(rest.map((pair) => pair.split(/=(.*)/s))));
  else if (command === "replay" && folder) await replay(resolve(folder));
  else {
    console.error(USAGE);
    process.exitCode = 2;
  }
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
