// A person takes a tab through the gateway's own HTTP server.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { solve } from "../../handover/person.mjs";
import { repository } from "../rig/gateway.mjs";
import { until } from "../rig/http.mjs";

export function testHandover({ gateway, site, pages }) {
  test("a result names its tab as the built-in tool's does", async () => {
    const { details } = await gateway.invoke("main:panel", "eref", { command: `open ${site.url("/login")}` });
    const { title: _, ...builtin } = (await gateway.browser("main:panel", { action: "snapshot" })).details.browserTab;
    assert.deepEqual(details.browserTab, builtin);
    await gateway.eref("main:panel", "close");
  });

  test("the gateway outlives a person who leaves while their page waits for the next picture", async () => {
    const reply = await gateway.eref("main:leaver", `open ${site.url("/counter")}; handover Look at this`);
    const live = reply.match(/http:\S+\/handover\/\w+/)[0].replace("/handover/", "/live/");
    const headers = { authorization: `Bearer ${gateway.token}`, "x-visitor": "leaver" };
    await assert.rejects(fetch(`${live}/1000000`, { headers, signal: AbortSignal.timeout(1000) }), { name: "TimeoutError" });
    await gateway.eref("main:leaver", "close");
    await until("the link is dead", async () => (await fetch(`${live}/0`, { headers })).status === 404, 20_000);
  });

  test("a person opens the link with the gateway's login and solves a puzzle, while both tools are shut out", async () => {
    for (const [path, file] of [["/check", "check.html"], ["/popup", "popup.html"]]) {
      pages[path] = readFileSync(repository(`tests/pages/handover/${file}`), "utf8");
    }
    await gateway.turn("beside", async (model) => {
      const reply = await model.eref(`open ${site.url("/check")}; handover Solve the puzzle`);
      const [link] = reply.match(new RegExp(`http://127.0.0.1:${gateway.port}/eref/handover/\\w+`)) ?? assert.fail(reply);
      const status = async (url, token) => (await fetch(url, { headers: token ? { authorization: `Bearer ${token}` } : {} })).status;
      const live = `${link.replace("/handover/", "/live/")}/0`;
      assert.equal(await status(live), 401);
      assert.equal(await status(live.replace(/\w{8}\/0$/, "00000000/0"), gateway.token), 404);
      assert.match(await model.eref("snapshot"), /error [A-Z_]+: .*person/);
      assert.match(await model.browser({ action: "screenshot" }), /a person has that tab/);

      const person = solve({ executablePath: process.env.EREF_BROWSER, link, device: "desktop", login: gateway.token });
      const [after] = await Promise.all([model.eref("wait handover --timeout 110s"), person]);
      assert.match(after, /Welcome, 李娜/);
      assert.equal(await status(live, gateway.token), 404);
      assert.match(await model.browser({ action: "text" }), /Welcome, 李娜/);
      await model.eref("close");
    });
  });
}
