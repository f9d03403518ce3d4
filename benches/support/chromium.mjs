// The one Chromium that every tool runs, with switches that keep it on loopback.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const VIEWPORT = { width: 1280, height: 720 };

const NAMES = ["chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"];
const SWITCHES = [
  "--no-sandbox",
  "--no-proxy-server",
  "--disable-background-networking",
  "--disable-component-update",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

const root = mkdtempSync(join(tmpdir(), "eref-bench-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));

/** A new folder that lasts as long as the run. */
export const scratch = () => mkdtempSync(join(root, "t"));

const quote = (/** @type {string} */ word) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

function find() {
  const script = 'for name; do command -v "$name" && break; done; true';
  const found = process.env.EREF_BROWSER ?? execFileSync("sh", ["-c", script, "sh", ...NAMES], { encoding: "utf8" }).trim();
  if (!found) throw new Error("found no Chromium. Set EREF_BROWSER to one.");
  return found;
}

/** A script that starts it, so that no tool can differ from another in these switches. */
export const CHROMIUM = join(root, "chromium");
writeFileSync(CHROMIUM, `#!/bin/sh\nexec ${[find(), ...SWITCHES].map(quote).join(" ")} "$@"\n`, { mode: 0o755 });
