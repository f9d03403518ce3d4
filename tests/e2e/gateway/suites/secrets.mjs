// Signing in with a password and a one-time code that the model never sees.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";

import { EREF } from "../rig/gateway.mjs";
import { listen } from "../rig/http.mjs";
import { codeAt, filesWith } from "../rig/secrets.mjs";

/** The gateway has it in its environment too, for a reference in the plugin's settings. */
export const PASSWORD = `moss-${randomUUID().slice(0, 13)}`;
const KEY = { base32: "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ", bytes: "12345678901234567890" };
/** Short, since a second sign-in waits for a new code. With nine digits, none is found in a file by chance. */
const [PERIOD, DIGITS] = [10, 9];
const REFUSED = /SECRET_REFUSED/;

/** Asks for the password and then for a code, and takes each code once. */
async function serveBank() {
  const accepted = [];
  const form = (field) => `<form method=post>${field}<button>Go on</button></form>`;
  const server = await listen(async (request, response) => {
    const sent = new URLSearchParams(await text(request));
    const [step, code] = [Math.floor(Date.now() / 1000 / PERIOD), sent.get("code")];
    let page = form("<input type=password name=password aria-label=Password><input name=hint aria-label=Hint>");
    if (sent.get("password") === PASSWORD) {
      response.setHeader("set-cookie", "known=yes");
      page = form("<input name=code aria-label=Code>");
    } else if (sent.has("hint")) {
      page = `<h1>Wrong. Your hint is ${sent.get("hint")}</h1>`;
    } else if (request.headers.cookie?.includes("known=yes") && [step, step - 1].map((at) => codeAt(KEY.bytes, at, DIGITS)).includes(code) && !accepted.includes(code)) {
      accepted.push(code);
      page = "<h1>Balance 4,182 on card ****1234</h1>";
    }
    response.writeHead(200, { "content-type": "text/html" }).end(`<title>Bank</title>${page}`);
  });
  return { ...server, accepted, url: `http://127.0.0.1:${server.port}/` };
}

export function testSecrets({ gateway }) {
  describe("with stored secrets", () => {
    let bank;
    const signIn = (password) =>
      `open ${bank.url}; fill input[Password] --secret ${password}; click button[Go on]; fill input[Code] --secret bank-code; click button[Go on]`;
    const assertNothingLeaked = (...texts) => {
      const values = [PASSWORD, KEY.base32, ...bank.accepted];
      for (const value of values) assert.ok(![gateway.output, ...texts].some((said) => said.includes(value)));
      assert.deepEqual(filesWith(gateway.folder, values).filter((file) => file !== join(gateway.home, "secrets.json")), []);
      // The search does reach what the gateway and eref have stored of these runs.
      const stored = filesWith(gateway.folder, ["bank-code"]);
      assert.ok(stored.some((file) => file.includes("sqlite")) && stored.some((file) => file.endsWith("actions.jsonl")), stored.join());
    };
    before(async () => {
      bank = await serveBank();
      const set = (name, value, ...flags) => gateway.feed(value, EREF, "secret", "set", name, "--origin", bank.url, "--for", "gateway-beside", ...flags);
      await set("bank", PASSWORD);
      await set("bank-code", `otpauth://totp/bank:ada?secret=${KEY.base32}&period=${PERIOD}&digits=${DIGITS}`, "--totp");
      await set("vault", "", "--openclaw");
    });
    after(async () => {
      for (const name of ["bank", "bank-code", "vault"]) await gateway.run(EREF, "secret", "remove", name);
      await bank.close();
    });

    test("an agent signs in, and neither value reaches the model, the gateway's state or a log", async () => {
      const turn = await gateway.turn("beside", async (model) => {
        assert.match(await model.eref(`open ${bank.url}`), /note: .*bank, bank-code, vault/);
        assert.match(await model.eref(signIn("bank")), /Balance 4,182/);
        assert.match(await model.browser({ action: "snapshot" }), /Balance 4,182/);
        assert.match(await model.eref("screenshot"), /saved to/);
      });
      assert.equal(bank.accepted.length, 1);
      assertNothingLeaked(JSON.stringify(turn.exchanges));
      assert.match(await gateway.eref("main:bank", `open ${bank.url}; fill input[Password] --secret bank; close`), /gateway-main has no secret bank/);
    });

    test("cron signs in by a saved workflow, with one of the gateway's own secrets", async () => {
      assert.match(await gateway.eref("beside:bank", ["workflow", "save", "balance", `${signIn("vault")}; text`]), /saved/);
      const before = bank.accepted.length;
      const run = await gateway.cronScript("beside", `return { notify: (await eref_script({ command: "workflow run balance" })).text }`);
      assert.match(run.summary ?? run.error, /Balance 4,182/);
      assert.equal(bank.accepted.length, before + 1);
      assertNothingLeaked(JSON.stringify(run));
    });

    test("the built-in tool cannot read one out, nor lie in wait for it", async () => {
      const [eref, browser] = [(command) => gateway.eref("beside:bank", command), (args) => gateway.browser("beside:bank", args)];
      const script = { action: "act", kind: "evaluate", fn: "() => document.querySelector('input')?.value" };
      const { targetId } = (await gateway.invoke("beside:bank", "eref", { command: `open ${bank.url}` })).details;
      assert.equal((await browser(script)).status, 200);
      assert.match(await eref("fill input[Password] --secret bank"), /SECRET_REFUSED: a script has been run/);
      const [, ref] = (await browser({ action: "snapshot" })).text.match(/"Hint" .*?\[ref=(\w+)\]/);
      assert.match(await eref(`fill ref=${ref} --secret bank`), /UNSUPPORTED/);

      assert.doesNotMatch(await eref("refresh; fill input[Password] --secret bank"), /error /);
      assert.match((await browser(script)).text, REFUSED);
      await eref("refresh; fill input[Hint] --secret bank");
      const reads = ["snapshot", "screenshot", "pdf", "text", "requests"].map((action) => ({ action }));
      for (const call of [...reads, { action: "snapshot", targetId: targetId.toLowerCase() }, { action: "navigate", targetUrl: `${bank.url}#top` }]) {
        assert.match((await browser(call)).text, REFUSED, JSON.stringify(call));
      }
      assert.match((await gateway.browser("beside:another", { ...script, targetId })).text, REFUSED);

      assert.match(await eref("click button[Go on]"), /Your hint is \*\*\*/);
      assert.match((await browser({ action: "text" })).text, REFUSED);
      assert.match(await eref("screenshot"), REFUSED);
      await eref(`navigate ${bank.url}`);
      assert.match((await browser({ action: "snapshot" })).text, /Hint/);
      await eref("close");
    });
  });
}
