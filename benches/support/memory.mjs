// How much memory eref's processes hold.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { must, run } from "./process.mjs";
import { sum } from "./report.mjs";

/** Resident megabytes of the daemon of a home, of its driver, and of both with the browser. @param {string} home */
export async function memory(home) {
  const pid = Number(readFileSync(join(home, "run/daemon.pid"), "utf8"));
  const { text } = await must(run("ps", ["-A", "-o", "pid=,ppid=,rss="]));
  const processes = text.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const family = processes.filter(([own]) => own === pid);
  for (const [parent] of family) family.push(...processes.filter(([, ppid]) => ppid === parent));
  const sizes = family.map(([, , kilobytes]) => kilobytes / 1024);
  return { daemon: sizes[0], driver: sizes[1], all: sum(sizes) };
}
