// What a model receives in each mode.

import assert from "node:assert/strict";
import { test } from "node:test";

import { refOf } from "../rig/model.mjs";

const COMPACT = /e\d+=button\[提交\]/;
const BUILTIN = /button \\?"提交\\?" \[ref=/;
const WRAPPED = /<<<EXTERNAL_UNTRUSTED_CONTENT id="(\w+)">>>[^]*<<<END_EXTERNAL_UNTRUSTED_CONTENT id="\1">>>$/;

/** Logs in as the built-in tool's description teaches, knowing nothing of eref. Returns the snapshot. */
async function builtinWorkflow(model, site) {
  await model.browser({ action: "open", targetUrl: site.url("/login") });
  await model.browser({ action: "act", kind: "wait", text: "记住我" });
  const page = await model.browser({ action: "snapshot" });
  const fields = [
    { ref: refOf(page, "用户名"), type: "textbox", value: "ada" },
    { ref: refOf(page, "记住我"), type: "checkbox", value: true },
  ];
  await model.browser({ action: "act", request: { kind: "fill", fields } });
  await model.browser({ action: "act", kind: "type", ref: refOf(page, "密码"), text: "secret", submit: true });
  assert.match(await model.browser({ action: "text" }), /欢迎，ada/);
  assert.match(page, WRAPPED);
  return page;
}

export function testModes({ gateway, site }, { toolSearch }) {
  const click = (model, ref) => model.browser({ action: "act", kind: "click", ref });

  test("in shadow, the model gets nothing new", async () => {
    await gateway.turn("shadow", async (model) => {
      assert.equal(model.tools.includes("browser"), !toolSearch);
      assert.ok(!model.tools.includes("eref"));
      assert.match(await builtinWorkflow(model, site), BUILTIN);
    });
  });

  test("beside the built-in tool, eref leaves it alone and keeps its refs from it", async () => {
    await gateway.turn("beside", async (model) => {
      assert.match(await builtinWorkflow(model, site), BUILTIN);
      const page = await model.eref("snapshot");
      assert.match(page, /e1=input\[用户名\]="ada"\ne2=input\[密码\]=\*\*\*\ne3=checkbox\[记住我\] checked/);
      assert.match(page, /^SECURITY NOTICE/);
      assert.match(page, WRAPPED);
      assert.match(await model.eref("click e3"), /TARGET_AMBIGUOUS/);

      await model.eref(`open ${site.url("/confirm")}`);
      assert.match(await click(model, "e6"), /e6 is one of eref's targets/);
    });
  });

  test("in upgrade, the built-in tool shows compact lines and takes every spelling", async () => {
    await gateway.turn("upgrade", async (model) => {
      assert.ok(model.tools.includes("eref"));
      const page = await builtinWorkflow(model, site);
      assert.match(page, COMPACT);
      assert.doesNotMatch(page, BUILTIN);

      const again = await model.browser({ action: "navigate", targetUrl: site.url("/login?again") });
      assert.match(again, COMPACT);
      assert.match(await click(model, "button-提交"), /\+ ! 请输入用户名/);
      assert.match(await click(model, `@${refOf(again, "记住我")}`), /checkbox\[记住我\] checked/);
      assert.match(await click(model, "e99"), /error REF_UNKNOWN/);
      // A call without a ref is the built-in tool's to carry out, but eref's policy holds for it.
      const unapproved = await model.browser({ action: "act", kind: "click", selector: "button", doubleClick: true });
      assert.match(unapproved, /APPROVAL_REQUIRED/);

      await model.browser({ action: "navigate", targetUrl: site.url("/long") });
      for (const maxChars of [120, 500]) {
        const [, shown] = (await model.browser({ action: "snapshot", maxChars })).match(/\n---\n([^]*)\n<<<END/);
        assert.ok(shown.length <= maxChars && shown.startsWith("长页"), shown);
        if (maxChars === 500) assert.match(shown, /=button\[第0个[^]*=fold\[/);
      }
    });
  });
}
