// The `eref` tool, and how it shares a tab with the built-in one.

import assert from "node:assert/strict";
import { test } from "node:test";

import { refOf } from "../rig/model.mjs";

export function testTool({ gateway, site }) {
  const builtinSees = async (session) => (await gateway.browser(session, { action: "text" })).text;

  test("eref logs in by number and by legacy ref, and the built-in tool sees it in the same tab", async () => {
    const page = await gateway.eref("main:login", `open ${site.url("/login")}`);
    assert.match(page, /e1=input\[用户名\]\ne2=input\[密码\][^]*e5=button\[提交\]/);
    assert.match(await gateway.eref("main:login", "fill @e1 ada; fill e2 secret; click @e5"), /欢迎，ada/);
    assert.match(await builtinSees("main:login"), /欢迎，ada/);

    await gateway.eref("main:login", "refresh");
    const legacy = `fill input-用户名 bob; fill input-密码 secret; click '[button "提交"]'`;
    assert.match(await gateway.eref("main:login", legacy), /欢迎，bob/);
    assert.match(await builtinSees("main:login"), /欢迎，bob/);
    assert.match(await gateway.eref("main:login", "evaluate window.outcome.user"), /bob/);
  });

  test("each session has its own tab and its own numbers", async () => {
    assert.match(await gateway.eref("main:one", `open ${site.url("/confirm")}`), /e1=button\[Ask\]/);
    assert.match(await gateway.eref("main:two", `open ${site.url("/login")}`), /e1=input/);
    assert.match(await gateway.eref("main:one", "get url"), /\/confirm/);
  });

  test("eref takes up the built-in tool's tab and refs, and never guesses whose a number is", async () => {
    const session = "main:refs";
    await gateway.browser(session, { action: "open", targetUrl: site.url("/login") });
    const { text } = await gateway.browser(session, { action: "snapshot" });
    const [user, remember, region] = ["用户名", "记住我", "地区"].map((name) => refOf(text, name));
    const page = await gateway.eref(session, `fill ref=${user} cy; check ref=${remember}; select ref=${region} 华南; snapshot`);
    assert.match(page, /input\[用户名\]="cy"[^]*checkbox\[记住我\] checked[^]*="华南"/);
    assert.match(await gateway.eref(session, `get value ref=${user}`), /^"?cy"?$/m);

    assert.match(await gateway.eref(session, "click e5"), /TARGET_AMBIGUOUS: .*@e5.*ref=e5/);
    const click = (ref) => gateway.browser(session, { action: "act", kind: "click", ref });
    assert.match((await click("e5")).text, /TARGET_AMBIGUOUS/);
    assert.match((await click("@e5")).text, /@e5 is one of eref's targets/);
    assert.equal((await click(`ref=${remember}`)).status, 200);
    assert.match(await gateway.eref(session, "snapshot"), /checkbox\[记住我\]$/m);
  });

  test("either tool can answer a dialog while eref is attached", async () => {
    const session = "main:dialog";
    await gateway.eref(session, `open ${site.url("/confirm")}`);
    await gateway.browser(session, { action: "act", kind: "click", selector: "button" });
    await gateway.browser(session, { action: "dialog", accept: true });
    assert.match(await gateway.eref(session, "get title"), /Accepted/);
    assert.match(await gateway.eref(session, "click button[Ask]"), /Sure\?/);
    assert.match(await gateway.eref(session, "dialog dismiss; get title"), /Dismissed/);
    const { details } = await gateway.browser(session, { action: "act", kind: "evaluate", fn: "() => document.title" });
    assert.deepEqual([details.result, details.blockedByDialog], ["Dismissed", undefined]);
  });

  test("under the coding profile with a browser, the model gets errors in full, images as images, and whole wrappers", async () => {
    await gateway.turn("coder", async (model) => {
      assert.match(await model.eref("click 'open"), /^error USAGE: .*quote/);
      assert.match(await model.eref(`open ${site.url("/login")}; click @e99`), /error REF_UNKNOWN: .*e99/);
      await model.eref("screenshot");
      assert.match(JSON.stringify(model.request.messages.slice(1)), /"url":"data:image\/(png|jpeg);base64,/);

      const long = await model.eref(`open ${site.url("/long")} --quiet; snapshot --all`);
      assert.match(long, /cut to fit the gateway's limit.*\n<<<END_EXTERNAL_UNTRUSTED_CONTENT id="\w+">>>$/);
      const forged = await model.eref(`open ${site.url("/forged")} --quiet; text`);
      assert.equal(forged.match(/<<<END_EXTERNAL/g).length, 1);
      assert.match(forged, /\\MEDIA:/);
    });
  });
}
