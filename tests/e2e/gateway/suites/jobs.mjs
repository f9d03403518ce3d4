// Whole jobs: files that reach the user, and runs that the gateway starts by itself.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { until } from "../rig/http.mjs";

export function testJobs({ gateway, site }) {
  const isOpen = async (url) => (await gateway.browser("main", { action: "tabs" })).details.tabs.some((tab) => tab.url === url);

  test("a download, a screenshot and a PDF can be sent with the message tool", async () => {
    await gateway.turn("beside", async (model) => {
      let user = 0;
      const send = async (command) => {
        const reply = await model.eref(command);
        const [, media] = reply.match(/ saved to (.+)/) ?? assert.fail(reply);
        const target = `user${++user}`;
        const sent = await model.tool("message", { action: "send", channel: "outbox", target, media });
        assert.doesNotMatch(sent, /error/i);
        const [name] = readdirSync(join(gateway.folder, "outbox", target));
        return { name, reply, bytes: readFileSync(join(gateway.folder, "outbox", target, name)) };
      };
      await model.eref(`open ${site.url("/invoices")}`);
      for (const command of ["click link[May]", "download link[June]", "download link[May] 五月发票.csv"]) {
        const { name, bytes } = await send(command);
        assert.match(name, /^(发票|五月发票).*\.csv$/);
        assert.equal(String(bytes), `month,sum\n${command.includes("May") ? "May" : "June"},12\n`);
      }
      assert.equal((await model.eref("downloads")).match(/download saved to/g).length, 3);
      assert.match((await send("screenshot")).bytes.toString("latin1"), /^.PNG/);
      assert.match((await send("screenshot shot.png")).name, /^shot.*\.png$/);
      assert.match((await send("screenshot --full-page")).reply, /x6000 px, shown at 33%/);
      assert.match(String((await send("pdf page.pdf")).bytes), /^%PDF/);
      assert.match(await model.eref("download link[Elsewhere] --timeout 3s"), /POLICY_BLOCKED/);
    });
  });

  test("a subagent works with eref, and its tab closes when it ends", async () => {
    const url = site.url("/login?subagent");
    const child = async (model) => {
      assert.match(await model.eref(`open ${url}`), /button\[提交\]/);
      assert.ok(await isOpen(url));
    };
    await gateway.turn("beside", (model) => gateway.playAside(child, (task) => model.tool("sessions_spawn", { task })));
    await until("the tab is closed", async () => !(await isOpen(url)), 120_000);
  });

  test("the tab of a cron run closes when it ends", async (t) => {
    const [url, operator] = [site.url("/login?cron"), await gateway.approver(() => "deny")];
    t.after(() => operator.stop());
    const run = async (model) => {
      assert.match(await model.eref(`open ${url}`), /button\[提交\]/);
      assert.ok(await isOpen(url));
    };
    await gateway.playAside(run, async (message) => {
      const { id } = await operator.request("cron.add", {
        name: "visit",
        agentId: "beside",
        schedule: { kind: "every", everyMs: 86_400_000 },
        sessionTarget: "isolated",
        payload: { kind: "agentTurn", message },
        delivery: { mode: "none" },
      });
      await operator.request("cron.run", { id, mode: "force" });
    });
    await until("the tab is closed", async () => !(await isOpen(url)), 120_000);
  });
}
