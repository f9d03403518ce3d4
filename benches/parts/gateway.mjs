// Whole tasks in a real gateway, against its built-in tool. That benchmark is a program of its own.

import { spawnSync } from "node:child_process";

import { CHROMIUM } from "../support/chromium.mjs";
import { repository } from "../support/site.mjs";
import { EREF } from "../tools/eref.mjs";

/** @param {import("../run.mjs").Setting} setting */
export default function ({ rounds }) {
  const env = { ...process.env, EREF, EREF_BROWSER: CHROMIUM };
  const { status } = spawnSync(process.execPath, [repository("benches/gateway/run.mjs"), `${rounds}`], { env, stdio: "inherit" });
  if (status !== 0) throw new Error("the gateway's benchmark failed");
}
