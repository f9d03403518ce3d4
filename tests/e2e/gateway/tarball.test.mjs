// The plugin from its npm tarball, in a gateway without Tool Search and with scripts turned off.

import assert from "node:assert/strict";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";

import { EREF, repository } from "./rig/gateway.mjs";
import { stage } from "./setting.mjs";
import { testModes } from "./suites/modes.mjs";
import { testProfiles } from "./suites/profiles.mjs";

const setting = await stage(async (gateway) => {
  Object.assign(gateway.env, { npm_config_offline: "true", npm_config_update_notifier: "false" });
  const tarball = (await gateway.run("npm", "pack", "--silent", repository("plugin"))).trim();
  const source = `npm-pack:${join(gateway.folder, tarball)}`;
  await gateway.run("openclaw", "plugins", "install", source, "--force", "--accept-capabilities");
  gateway.env.PATH = dirname(EREF) + delimiter + gateway.env.PATH;
  gateway.configure({ tools: { toolSearch: false }, browser: { evaluateEnabled: false } });
});
const { gateway, site } = setting;

// On a loaded machine the built-in tool gives up on a first start sooner than eref does.
test("eref starts the gateway's browser", async () => {
  assert.match(await gateway.eref("main:first", `open ${site.url("/login")}`), /button\[提交\]/);
});

testModes(setting, { toolSearch: false });

test("with scripts turned off, neither tool runs one", async () => {
  const script = "() => (document.title = 'Ran')";
  await gateway.eref("main", `open ${site.url("/login")}`);
  assert.match(await gateway.eref("main", ["evaluate", script]), /error POLICY_BLOCKED: .*evaluateEnabled/);
  assert.match(await gateway.eref("main", ["open", `javascript:(${script})()`]), /error [A-Z_]+:/);
  assert.notEqual((await gateway.browser("main", { action: "act", kind: "evaluate", fn: script })).status, 200);
  assert.match(await gateway.eref("main", "get title"), /登录 - 示例商城/);
});

testProfiles(setting);
