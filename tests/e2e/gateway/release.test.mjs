// A short suite for a release of the gateway other than the pinned one. `try-release` runs it.

import assert from "node:assert/strict";

import { EREF } from "./rig/gateway.mjs";
import { stage } from "./setting.mjs";
import { testModes } from "./suites/modes.mjs";
import { testTool } from "./suites/tool.mjs";

const setting = await stage(async (gateway) => {
  assert.match(await gateway.run(EREF, "openclaw", "install"), /^Installed the eref plugin/);
});

testTool(setting);
testModes(setting, { toolSearch: true });
