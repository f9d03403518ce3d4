// Browsers other than the one that the gateway manages.

import assert from "node:assert/strict";
import { after, describe, before, test } from "node:test";

import { launchChromium, requireLogin } from "../rig/chromium.mjs";
import { EREF } from "../rig/gateway.mjs";
import { until } from "../rig/http.mjs";

export function testProfiles({ gateway, site }) {
  describe("in a browser that the gateway does not manage", () => {
    let chromium;
    before(async () => (chromium = await launchChromium(gateway.folder)));
    after(() => chromium.close());

    async function logsIn(session) {
      assert.match(await gateway.eref(session, `open ${site.url("/login")}`), /e5=button\[提交\]/);
      assert.match(await gateway.eref(session, "fill @e1 ada; fill @e2 secret; click @e5"), /欢迎，ada/);
      assert.match((await gateway.browser(session, { action: "text" })).text, /欢迎，ada/);
    }

    test("eref works at a remote DevTools address that needs a login", async () => {
      // The gateway takes this spelling of loopback for another machine's.
      const cdpUrl = `http://ada:moss@[::ffff:127.0.0.1]:${await requireLogin(chromium.port, "ada:moss")}`;
      await gateway.reconfigure({ browser: { defaultProfile: "far", profiles: { far: { cdpUrl, attachOnly: true } } } });
      await logsIn("main:far");
      assert.ok((await chromium.titles()).includes("登录 - 示例商城"));
    });

    test("eref works through the gateway's extension", async () => {
      const paired = await gateway.run("openclaw", "browser", "extension", "pair", "--local-gateway", "--json");
      await gateway.reconfigure({ browser: { defaultProfile: "chrome" } });
      await chromium.pair(JSON.parse(paired).pairingString);
      await until("the extension is connected", async () => (await gateway.browser("main", { action: "status" })).details?.running);
      await logsIn("main:extension");
    });
  });

  test("where eref cannot attach it is not offered, and doctor says why", async () => {
    const cases = [
      [{ browser: { defaultProfile: "user" } }, /existing-session/],
      [{ browser: { defaultProfile: "openclaw" }, gateway: { nodes: { browser: { node: "laptop" } } } }, /on a node/],
    ];
    for (const [patch, why] of cases) {
      await gateway.reconfigure(patch);
      assert.equal((await gateway.invoke("main", "eref", { command: "help" })).status, 404);
      assert.match((await gateway.run(EREF, "doctor")).match(/^note gateway +main.*not offered the eref tool.*$/m)[0], why);
    }
    await gateway.reconfigure({ gateway: { nodes: { browser: { node: undefined } } } });
  });
}
