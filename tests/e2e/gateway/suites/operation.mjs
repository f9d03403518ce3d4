// Rolling out, measuring, and carrying on after failures.

import assert from "node:assert/strict";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { EREF } from "../rig/gateway.mjs";
import { until } from "../rig/http.mjs";
import { refOf } from "../rig/model.mjs";

export function testOperation({ gateway, site, pages }) {
  const binary = join(gateway.folder, "removable-eref");
  const hasTool = async (session) => (await gateway.invoke(session, "eref", { command: "help" })).status === 200;

  test("the ledger compares the arms and holds no page content", async () => {
    const { arms } = JSON.parse(await gateway.run(EREF, "stats", "--json")).data;
    assert.deepEqual(Object.keys(arms), ["shadow", "beside", "upgrade"]);
    assert.ok(arms.shadow.tokens_if_compact.value < 1);
    assert.ok(arms.upgrade.errors_per_call.value > 0);
    assert.match(await gateway.run("openclaw", "eref", "stats", "--agent", "shadow"), /too thin: shadow has 1 of/);
    assert.doesNotMatch(readFileSync(join(gateway.home, "gateway/ledger.jsonl"), "utf8"), /登录|"ada"|secret|http/);
  });

  test("compare's baselines are what the built-in tool sends", async () => {
    const links = (from) => Array.from({ length: 200 }, (_, n) => `<li><a href="/${n}">Chapter ${from + n}</a>`).join("");
    pages["/book"] = `<title>Book</title><button>Buy</button><nav><div><div><div><ul>${links(0)}</ul></div></div></div></nav>${links(200)}`;
    const { baselines } = JSON.parse(await gateway.run(EREF, "compare", site.url("/book"), "--json")).data.sources[0];
    await gateway.browser("shadow:compare", { action: "open", targetUrl: site.url("/book") });
    for (const [index, mode] of [undefined, "efficient"].entries()) {
      const { text } = await gateway.browser("shadow:compare", { action: "snapshot", mode });
      const { controls, characters, cut } = baselines[index];
      const [shown, sent] = [text.match(/- (link|button) /g).length, text.match(/\n---\n([^]*)\n<<<END/)[1].length];
      assert.ok(Math.abs(controls.shown / shown - 1) < 0.05 && shown < 401, `${mode}: ${controls.shown} controls, not ${shown}`);
      assert.ok(Math.abs((characters - cut) / sent - 1) < 0.05, `${mode}: ${characters - cut} characters, not ${sent}`);
    }
  });

  test("eref carries on after the gateway's browser restarts", async () => {
    const session = "main:restart";
    await gateway.eref(session, `open ${site.url("/login")}`);
    await gateway.browser(session, { action: "stop" });
    assert.match(await gateway.eref(session, "click @e5"), /error [A-Z_]+:/);
    assert.match(await gateway.eref(session, `open ${site.url("/login")}`), /e10=button\[提交\]/);
  });

  test("eref carries on after its own process ends, and refuses the refs from before", async () => {
    const session = "main:crash";
    await gateway.eref(session, `open ${site.url("/login")}`);
    const pid = await gateway.bridgePid();
    pages["/crash"] = (_url, response) => {
      process.kill(pid, "SIGKILL");
      pages["/crash"] = pages["/login"];
      response.writeHead(302, { location: "/login" }).end();
    };
    assert.match(await gateway.eref(session, `open ${site.url("/crash")}`), /may or may not have happened/);
    assert.match(await gateway.eref(session, "click @e5"), /error REF_STALE: eref has restarted/);
    assert.match(await gateway.eref(session, `open ${site.url("/login")}`), /button\[提交\]/);
  });

  test("a percentage picks some sessions, and one setting rolls them back", async () => {
    const sessions = ["a", "b", "c", "d", "e", "f"].map((name) => `rollout:${name}`);
    const picked = await Promise.all(sessions.map(hasTool));
    assert.deepEqual(new Set(picked), new Set([true, false]));
    // The next test needs an executable that it can take away, and a reload is slow.
    symlinkSync(EREF, binary);
    await gateway.reconfigure({ plugins: { entries: { eref: { config: { binary, agents: { rollout: { percent: 0 } } } } } } });
    assert.ok(await hasTool("main"));
    assert.ok(!(await hasTool(sessions[picked.indexOf(true)])));

    const stats = async (...flags) => JSON.parse(await gateway.run(EREF, "stats", "--json", ...flags)).data;
    await until("the new trial is in the ledger", async () => (await stats()).trial === 2, 20_000);
    assert.deepEqual(Object.values((await stats()).arms).map((arm) => [arm.agents, arm.calls]), [[["main"], 1]]);
    assert.ok((await stats("--trial", "1")).arms.beside.agents.includes("rollout"));
  });

  test("when eref fails in upgrade, the built-in tool still reads, but takes no ref of eref's and gets round no rule", async () => {
    await gateway.turn("upgrade", async (model) => {
      await model.browser({ action: "open", targetUrl: site.url("/login") });
      const submit = refOf(await model.browser({ action: "snapshot" }), "提交");
      rmSync(binary);
      process.kill(await gateway.bridgePid(), "SIGKILL");
      assert.match(await model.browser({ action: "act", kind: "click", ref: submit }), /ref may be eref's/);
      assert.match(await model.browser({ action: "act", kind: "click", selector: "button" }), /policy could not be checked/);
      assert.match(await model.browser({ action: "snapshot" }), /button \\"提交\\" \[ref=/);
    });
  });
}
