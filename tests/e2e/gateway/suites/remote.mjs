// The `eref` tool on a paired desktop.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";

import { EREF } from "../rig/gateway.mjs";
import { until } from "../rig/http.mjs";

/** Starts an eref that runs until the test ends. Gives a function that returns what it has printed. */
function background(t, env, ...args) {
  const child = spawn(EREF, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  const ended = once(child, "exit");
  let printed = "";
  child.stderr.on("data", (chunk) => (printed += chunk));
  t.after(() => (child.kill(), ended));
  return () => printed;
}

export function testRemote({ gateway, site }) {
  test("a remote agent works on the paired desktop, under the gateway's rules", async (t) => {
    assert.match(await gateway.eref("remote", "snapshot"), /error BROWSER_NO_CAPABLE_CLIENT/);

    const desktop = { ...process.env, EREF_HOME: join(gateway.folder, "desktop") };
    const served = background(t, gateway.env, "serve", "--listen", "127.0.0.1:0");
    await until("eref is serving", () => served().includes("ws://"));
    const { code } = JSON.parse(await gateway.run(EREF, "pair", "--json")).data;
    background(t, desktop, "connect", served().match(/ws:\/\/[^\s;]+/)[0], "--code", code);
    t.after(() => spawnSync(EREF, ["shutdown"], { env: desktop }));
    await until("the desktop is connected", () => served().includes(") connected"));

    const url = site.url("/login?desktop");
    assert.match(await gateway.eref("remote", `open ${url}`), /EXTERNAL_UNTRUSTED_CONTENT[^]*e5=button\[提交\]/);
    assert.match(await gateway.eref("remote", "fill @e1 ada; fill @e2 secret; click @e5"), /欢迎，ada/);
    assert.match(await gateway.eref("remote", `open ${site.blocked("/secret")}`), /error POLICY_BLOCKED/);
    assert.match(spawnSync(EREF, ["windows"], { env: desktop, encoding: "utf8" }).stdout, /login\?desktop/);
    assert.doesNotMatch((await gateway.browser("main", { action: "tabs" })).text, /login\?desktop/);
  });
}
