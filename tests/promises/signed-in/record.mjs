// Signs in with the release whose executable is the argument, and writes `home.tar.gz` and `answers.json`.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

const CONFIG = '[policy]\ndeny_domains = ["denied.localhost"]\n';
/** What belongs to a running process, and what Chromium makes again by itself. */
const LEFT_OUT = ["./run", "*Cache", "*_cache", "*Metrics*", "Crash Reports", "Singleton*", "LOG", "LOG.old"];
/** Chromium keeps no cookie for more than 400 days. */
const COOKIE_SECONDS = 399 * 24 * 3600;

/** @param {string} name */
const here = (name) => path.join(import.meta.dirname, name);
const home = fs.mkdtempSync(path.join(os.tmpdir(), "eref-"));
/** @type {(...words: string[]) => string} */
const eref = (...words) =>
  execFileSync(path.resolve(process.argv[2]), words, { env: { ...process.env, EREF_HOME: home }, encoding: "utf8" });

const site = spawn(process.execPath, [here("site.mjs")], { stdio: ["ignore", "pipe", "inherit"] });
try {
  const [url] = await once(createInterface(site.stdout), "line");
  fs.writeFileSync(path.join(home, "config.toml"), CONFIG);
  eref("run", `open ${url}; fill input[User] ada; fill input[Password] moss-secret; click "button[Sign in]"`);
  eref("wait", "text", "indexed=ada");
  eref("shutdown");

  // That release must itself find the login after a restart.
  eref("run", `open ${url}; wait text Found`);
  const found = eref("text");
  for (const place of ["session", "lasting", "local", "indexed"]) assert.match(found, new RegExp(`${place}=ada`));
  eref("shutdown");

  const answers = {
    cookie_ends: Math.floor(Date.now() / 1000) + COOKIE_SECONDS,
    log: JSON.parse(eref("--json", "log", "--all")).data,
  };
  fs.writeFileSync(here("answers.json"), `${JSON.stringify(answers)}\n`);
  const exclusions = LEFT_OUT.map((pattern) => `--exclude=${pattern}`);
  execFileSync("tar", ["-czf", here("home.tar.gz"), "--numeric-owner", ...exclusions, "-C", home, "."]);
} finally {
  site.kill();
  eref("shutdown");
  fs.rmSync(home, { recursive: true });
}
