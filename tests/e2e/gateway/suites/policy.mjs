// In upgrade mode, no call of the built-in tool gets round eref's policy and log.

import assert from "node:assert/strict";
import { test } from "node:test";

import { EREF } from "../rig/gateway.mjs";

export function testPolicy({ gateway, site }) {
  const session = "upgrade:policy";
  const call = async (args) => (await gateway.browser(session, args)).text;
  const act = (request) => call({ action: "act", ...request });
  const title = async () => (await gateway.eref(session, "get title")).match(/^---\n(.*)/m)[1];
  const log = async () => JSON.parse(await gateway.run(EREF, "log", "--all", "--json")).data;

  test("every call that works a page is held and logged", async (t) => {
    await call({ action: "open", targetUrl: site.url("/counter") });
    const [, ref] = (await call({ action: "snapshot" })).match(/button "Add" .*?\[ref=(\w+)\]/);
    t.after(gateway.setPolicy('confirm = ["act"]'));
    const requests = [
      { kind: "clickCoords", x: 20, y: 20 },
      { kind: "click", ref, modifiers: ["Shift"] },
      { kind: "click", ref: `ref=${ref}`, button: "right", doubleClick: true },
      { request: { kind: "click", ref, delayMs: 10 } },
      { kind: "batch", stopOnError: false, actions: [{ kind: "batch", actions: [{ kind: "click", ref }] }] },
      { kind: "batch", actions: [{ kind: "insertText", text: "a" }] },
      { kind: "evaluate", ref, fn: "(el) => el.click()" },
      { kind: "wait", fn: "() => (document.title = 'Ran')" },
    ];
    for (const request of requests) {
      const logged = (await log()).length;
      assert.match(await act(request), /APPROVAL_REQUIRED/, JSON.stringify(request));
      assert.equal((await log())[logged]?.error.code, "APPROVAL_REQUIRED", JSON.stringify(request));
    }
    assert.equal(await title(), "0");

    const twice = { kind: "batch", actions: [{ kind: "click", ref }, { kind: "click", ref }] };
    const ids = new Set(Array.from((await act(twice)).matchAll(/\(id (\w+)\)/g), ([, id]) => id));
    assert.equal(ids.size, 2);
    for (const id of ids) await gateway.run(EREF, "approve", id);
    await act(twice);
    assert.equal(await title(), "2");
  });

  test("a call that eref cannot judge is refused while a rule is set, and is logged either way", async (t) => {
    const unknown = { kind: "teleport" };
    t.after(gateway.setPolicy("evaluate = false"));
    assert.match(await act(unknown), /POLICY_BLOCKED: eref's policy cannot judge this call/);
    assert.match(await act({ kind: "wait", fn: "() => true" }), /evaluate = false/);
    assert.equal((await gateway.browser(session, { action: "status" })).status, 200);
    gateway.setPolicy("");
    assert.doesNotMatch(await act(unknown), /POLICY_BLOCKED/);
    const latest = (await log()).slice(-2).map((entry) => entry.step.action);
    assert.deepEqual(latest, [{ browser: "status" }, { browser: "act teleport" }]);
    gateway.setPolicy("evaluate = maybe");
    assert.match(await act({ kind: "click", selector: "button" }), /CONFIG_INVALID/);
  });

  test("domain rules hold for what the built-in tool opens and reads", async (t) => {
    await call({ action: "open", targetUrl: site.url("/secret") });
    t.after(gateway.setPolicy('deny_domains = ["127.0.0.1"]'));
    for (const action of ["snapshot", "text", "screenshot", "pdf"]) assert.match(await call({ action }), /POLICY_BLOCKED/, action);
    assert.match(await call({ action: "navigate", url: "about:blank", target_url: site.url("/login?denied") }), /POLICY_BLOCKED/);
    assert.match(await call({ action: "snapshot", profile: "chrome" }), /cannot judge pages in a browser/);
    assert.ok(!site.requests.includes(site.url("/login?denied")));
  });
}
