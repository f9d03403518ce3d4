// Installs eref's npm package in a new folder, and logs in to the example page with it, on any system.
// Usage: node scripts/try-package.mjs TARBALL

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "eref-trial-"));
const env = { ...process.env, EREF_HOME: path.join(folder, "home") };
const run = (command) => execSync(command, { cwd: folder, env, encoding: "utf8" });
const eref = (words) => run(`${path.join("node_modules", ".bin", "eref")} ${words}`);

fs.writeFileSync(path.join(folder, "package.json"), "{}");
run(`npm install --offline --no-audit --no-fund "${path.resolve(process.argv[2])}"`);
try {
  const installed = path.join(folder, "node_modules", `eref-${process.platform}-${process.arch}`);
  assert.match(fs.readFileSync(path.join(installed, "third-party/NOTICES.txt"), "utf8"), /^playwright-rs \d/m);
  const page = path.join(installed, "examples/login.html");
  assert.match(eref(`open "${page}"`), /e5=button\[提交\]/);
  assert.match(eref('run "fill @e1 ada; fill input-密码 secret; click button[提交]"'), /欢迎，ada/);
  assert.match(eref("log"), /fill input\[密码\] \S*\*\*\*/);
  console.log("The package works.");
} finally {
  eref("shutdown");
  fs.rmSync(folder, { recursive: true, maxRetries: 10 });
}
