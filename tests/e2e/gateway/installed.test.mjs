// The plugin as `eref openclaw install` leaves it, in a gateway with the default Tool Search.

import assert from "node:assert/strict";

import { EREF } from "./rig/gateway.mjs";
import { stage } from "./setting.mjs";
import { testGuards } from "./suites/guards.mjs";
import { testHandover } from "./suites/handover.mjs";
import { testJobs } from "./suites/jobs.mjs";
import { testModes } from "./suites/modes.mjs";
import { testOperation } from "./suites/operation.mjs";
import { testOwners } from "./suites/owners.mjs";
import { testParity } from "./suites/parity.mjs";
import { testPolicy } from "./suites/policy.mjs";
import { testRemote } from "./suites/remote.mjs";
import { testScripts } from "./suites/scripts.mjs";
import { PASSWORD, testSecrets } from "./suites/secrets.mjs";
import { testSettings } from "./suites/settings.mjs";
import { testTool } from "./suites/tool.mjs";

const setting = await stage(async (gateway) => {
  assert.match(await gateway.run(EREF, "openclaw", "install"), /^Installed the eref plugin/);
  // The plugin must find the home that it was installed from, whatever the gateway's environment.
  gateway.serviceEnv = { EREF_HOME: undefined, BANK_PASSWORD: PASSWORD };
  const secrets = { vault: { source: "env", provider: "default", id: "BANK_PASSWORD" } };
  gateway.configure({ plugins: { entries: { eref: { enabled: false, config: { secrets } } } } });
});

testParity(setting);
testTool(setting);
testRemote(setting);
testModes(setting, { toolSearch: true });
testGuards(setting);
testPolicy(setting);
testScripts(setting);
testJobs(setting);
testSecrets(setting);
testHandover(setting);
testOwners(setting);
testSettings(setting);
testOperation(setting);
