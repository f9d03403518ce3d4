// Whole jobs: files that reach the user, and runs that the gateway starts by itself.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { until } from "../rig/http.mjs";

export function testJobs({ gateway, site, pages }) {
  const isOpen = async (url) => (await gateway.browser("main", { action: "tabs" })).details.tabs.some((tab) => tab.url === url);

  test("a download, a screenshot, a PDF and a collected list can be sent with the message tool", async () => {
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

      const orders = await send(`open ${site.url("/orders")} --quiet; collect --to 订单.csv`);
      assert.match(orders.name, /^订单.*\.csv$/);
      assert.match(String(orders.bytes), /Order,Customer\r?\n(.*客户\d+\r?\n){12}$/);
    });
  });

  /** A job of `count` rows, each of which takes over a second. */
  const slowJob = (name, count) => {
    pages["/ship"] = "<title>Shipped</title>";
    const rows = JSON.stringify(Array.from({ length: count }, (_, id) => ({ id })));
    return ["each", rows, `navigate ${site.url(`/ship?${name}=\${id}`)}; wait 1`];
  };
  const shipped = (name) => site.requests.flatMap((url) => new URL(url).searchParams.getAll(name)).join();

  test("a job's progress reaches the gateway's clients", async (t) => {
    const updates = new Set();
    const operator = await gateway.operator((event, payload) => {
      if (event === "agent") for (const [update] of JSON.stringify(payload).matchAll(/\d of 3 rows(?=")/g)) updates.add(update);
    }, ["tool-events"]);
    t.after(() => operator.stop());
    const run = async (model) => assert.match(await model.eref(slowJob("seen", 3)), /3 of 3 rows done/);
    await gateway.playAside(run, (message) => operator.request("agent", { message, sessionKey: "agent:beside:progress", idempotencyKey: randomUUID() }));
    assert.ok(updates.has("1 of 3 rows") && updates.has("2 of 3 rows"), [...updates].join());
  });

  test("a job outlasts the 10 seconds of a script's call", async () => {
    const turn = await gateway.turn("scripter", async (model) => {
      const { value, error } = await model.script(`return (await eref_script({ command: ${JSON.stringify(JSON.stringify(slowJob("long", 9)))} })).text`);
      assert.match(value ?? error, /9 of 9 rows done/);
    });
    assert.ok(turn.exchanges.some(({ call }) => call?.function.name === "wait"));
    assert.equal(shipped("long"), "0,1,2,3,4,5,6,7,8");
  });

  test("a job that would outlast its call stops between two rows, and goes on in the next", async () => {
    await gateway.eref("coder:job", `open ${site.url("/login")}`);
    const replies = [await gateway.eref("coder:job", slowJob("parts", 4))];
    assert.match(replies[0], /[12] of 4 rows done\. `each --resume` goes on with the [23] not tried/);
    while (replies.length < 4 && /--resume/.test(replies.at(-1))) replies.push(await gateway.eref("coder:job", "each --resume"));
    assert.match(replies.at(-1), /^4 of 4 rows done/m);
    assert.equal(shipped("parts"), "0,1,2,3");
    await gateway.eref("coder:job", "close");
  });

  test("cron runs a saved workflow with no model, reports one that fails, and closes the tab", async () => {
    const steps = `open ${site.url("/orders?cron")}; click link[\${link}] --timeout 1s; collect`;
    assert.match(await gateway.eref("beside:saver", ["workflow", "save", "orders", steps]), /saved/);
    const script = (link) => `const { rows } = await eref_script({ command: "workflow run orders --var link=${link}" });
      return { notify: rows.length + " orders" }`;
    assert.deepEqual(await gateway.cronScript("beside", script("Next")), { status: "ok", summary: "8 orders", error: undefined });
    assert.match((await gateway.cronScript("beside", script("Absent"))).error, /TARGET_NOT_FOUND.*step 2 of 3/);
    await until("the tab is closed", async () => !(await isOpen(site.url("/orders?cron"))), 20_000);
    assert.match((await gateway.cronScript("main", script("Next"))).error, /no workflow/);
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
    const [url, operator] = [site.url("/login?cron"), await gateway.operator()];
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
