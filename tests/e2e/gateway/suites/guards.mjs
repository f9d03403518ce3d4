// Whatever the gateway forbids its own tool, it forbids eref.

import assert from "node:assert/strict";
import { linkSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { until } from "../rig/http.mjs";
import { refOf } from "../rig/model.mjs";

const BLOCKED = /error POLICY_BLOCKED/;

export function testGuards({ gateway, site, pages }) {
  const builtinRefuses = async (session, args) => assert.notEqual((await gateway.browser(session, args)).status, 200);
  const wasRequested = (query) => site.requests.includes(site.blocked(`/secret?${query}`));

  test("neither tool navigates to a blocked host", async () => {
    const [session, url] = ["main:navigate", site.blocked("/secret?typed")];
    await gateway.eref(session, `open ${site.url("/exit")}`);
    await builtinRefuses(session, { action: "navigate", targetUrl: url });
    for (const command of ["open", "navigate", "tab new"]) {
      assert.match(await gateway.eref(session, `${command} ${url}`), BLOCKED);
    }
    assert.match(await gateway.eref(session, `open file://${gateway.folder}/workspace`), BLOCKED);
    assert.ok(!wasRequested("typed"));
  });

  test("neither tool follows a link to a blocked host, and eref follows no redirect there", async () => {
    const session = "main:link";
    await gateway.eref(session, `open ${site.url("/exit")}`);
    assert.match(await gateway.eref(session, "click link[Leave]"), BLOCKED);
    assert.match(await gateway.eref(session, `open ${site.url("/exit")}; click link[Hop]`), BLOCKED);
    await gateway.eref(session, `open ${site.url("/exit")}`);
    assert.match(await gateway.eref(session, ["evaluate", "document.links[0].click()"]), BLOCKED);
    await builtinRefuses(session, { action: "act", kind: "click", selector: "a:first-of-type" });
    assert.ok(!wasRequested("link") && !wasRequested("hop"));
  });

  test("neither tool reads a tab that went to a blocked host by itself", async () => {
    const session = "main:drift";
    await gateway.eref(session, `open ${site.url("/drift")}`);
    pages["/gate"] = "open";
    await until("the tab is on the blocked host", async () => {
      const { details } = await gateway.browser(session, { action: "tabs" });
      return details.tabs.some((tab) => tab.urlUnavailableReason) && wasRequested("drift");
    });
    for (const command of ["snapshot", "text", "find Combination", "get title", "screenshot", "click button[Unlock]"]) {
      assert.match(await gateway.eref(session, command), BLOCKED, command);
    }
    assert.doesNotMatch(await gateway.eref(session, "tabs"), /Vault|secret/);
    await builtinRefuses(session, { action: "snapshot" });
    assert.match(await gateway.eref(session, `open ${site.url("/login")}`), /button\[提交\]/);
  });

  test("both tools upload only from the gateway's roots", async (t) => {
    const session = "main:upload";
    const [inbound, outside] = [join(gateway.folder, "media/inbound"), join(gateway.folder, "notes.txt")];
    mkdirSync(inbound, { recursive: true });
    t.after(() => rmSync(inbound, { recursive: true }));
    writeFileSync(outside, "private");
    writeFileSync(join(inbound, "sent.txt"), "public");
    linkSync(outside, join(inbound, "hard.txt"));
    symlinkSync(outside, join(inbound, "link.txt"));

    await gateway.eref(session, `open ${site.url("/upload")}`);
    for (const path of [outside, join(inbound, "link.txt"), join(inbound, "hard.txt"), `${inbound}/../../notes.txt`]) {
      await builtinRefuses(session, { action: "upload", element: "input", paths: [path] });
      assert.match(await gateway.eref(session, ["upload", "css=input", path]), BLOCKED);
    }
    assert.match(await gateway.eref(session, "upload css=input media://inbound/sent.txt; get title"), /Got sent\.txt/);
  });

  for (const [agent, why] of [["denied", "is denied the browser"], ["boxed", "is sandboxed"]]) {
    test(`an agent that ${why} has neither tool`, async () => {
      assert.equal((await gateway.browser(agent, { action: "tabs" })).status, 404);
      assert.equal((await gateway.invoke(agent, "eref", { command: "tabs" })).status, 404);
    });
  }

  test("a tool profile without the browser gains none through eref", async () => {
    await gateway.turn("chatter", async (model) => {
      assert.ok(!model.tools.includes("eref"));
      assert.match(await model.browser({ action: "tabs" }), /Unknown tool/i);
    });
    const status = async (tool, args) => (await gateway.invoke("chatter", tool, args)).status;
    assert.equal(await status("eref", { command: "tabs" }), await status("browser", { action: "tabs" }));
  });

  test("a run that is pinned to a tab cannot leave it with either tool", async () => {
    const open = async (path) => (await gateway.browser("main:pin", { action: "open", targetUrl: site.url(path) })).details.targetId;
    // At its limit of tabs the gateway closes some, and spares only the newest.
    const [other, targetId] = [await open("/confirm"), await open("/login")];
    const script = async (model) => {
      assert.match(await model.eref("snapshot"), /button\[提交\]/);
      assert.match(await model.eref(`tab new ${site.url("/confirm")}`), /POLICY_BLOCKED: .*pinned/);
      assert.match(await model.browser({ action: "snapshot", targetId: other }), /run-bound/);
    };
    await gateway.play(script, (prompt) => gateway.invoke("main", "pinned_turn", { targetId, prompt }));
  });

  test("an action that needs approval asks through the gateway", async (t) => {
    const decisions = ["deny", "allow-once"];
    const questions = [];
    await gateway.turn("beside", async (model) => {
      const submit = refOf(await model.eref(`open ${site.url("/login")}`), "提交");
      assert.match(await model.eref("dblclick input[用户名]"), /error APPROVAL_REQUIRED: .*eref approve/);
      const approver = await gateway.approver((request) => decisions[questions.push(request.description) - 1]);
      t.after(() => approver.stop());
      assert.match(await model.eref(`dblclick @${submit}`), /error APPROVAL_DENIED/);
      assert.match(await model.eref(`dblclick @${submit}`), /请输入用户名/);
    });
    assert.match(questions[0], /dblclick.*提交/);
  });
}
