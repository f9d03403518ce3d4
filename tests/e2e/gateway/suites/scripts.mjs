// Code Mode: eref in the scripts that a model writes.

import assert from "node:assert/strict";
import { test } from "node:test";

import { EREF } from "../rig/gateway.mjs";
import { until } from "../rig/http.mjs";

const eref = (command) => `await eref_script({ command: ${JSON.stringify(command)} })`;

export function testScripts({ gateway, site }) {
  test("a script gets typed results, eref stays a direct tool, and stats counts the script as one turn", async () => {
    await gateway.turn("scripter", async (model) => {
      assert.deepEqual(model.tools.filter((name) => /eref|exec|browser/.test(name)).sort(), ["eref", "exec"]);
      const { description } = model.request.tools.find((tool) => tool.function.name === "exec").function;
      assert.match(description, /eref_script.* -> .*rows\?: /);
      const { value, reply } = await model.script(`
        const { rows, complete } = ${eref(`open ${site.url("/orders")}; collect`)};
        const { elements } = ${eref(`open ${site.url("/counter")}; snapshot`)};
        await eref_script({ command: "click @" + elements.find((it) => it.name === "Add").ref });
        const { value } = ${eref("evaluate '({ clicks: Number(document.title) })'")};
        const builtin = await browser({ action: "act", kind: "evaluate", fn: "() => document.title" });
        let failure;
        try { ${eref("click @e999")} } catch (error) { failure = error.message }
        return { count: rows.length, last: rows.at(-1), complete, value, title: builtin.result, failure };`);
      const { failure, ...rest } = value;
      assert.deepEqual(rest, { count: 12, last: { Order: "0012", Customer: "客户12" }, complete: true, value: { clicks: 1 }, title: "1" });
      assert.match(failure, /error REF_UNKNOWN: /);
      assert.match(reply, /<<<EXTERNAL_UNTRUSTED_CONTENT/);
      assert.match(await model.eref("click button[Add]; get title"), /^2$/m);
    });
    const stats = async () => JSON.parse(await gateway.run(EREF, "stats", "--agent", "scripter", "--json")).data.arms.beside;
    const arm = await until("the calls are in the ledger", async () => (await stats())?.calls === 7 && stats(), 20_000);
    assert.deepEqual([arm.eref_calls, arm.errors], [6, [{ code: "REF_UNKNOWN", calls: 1 }]]);
    // On a slow machine the script may need a `wait` or two.
    assert.ok(arm.turns_per_session.value >= 2 && arm.turns_per_session.value < 5, JSON.stringify(arm));
  });

  test("the guards hold in a script", async () => {
    await gateway.turn("scripter", async (model) => {
      const failure = async (command) => (await model.script(`${eref(command)}; return "went on"`)).error;
      assert.match(await failure(`open ${site.blocked("/secret?script")}`), /POLICY_BLOCKED/);
      assert.match(await failure(`open ${site.url("/upload")}; upload css=input ${gateway.folder}/openclaw.json`), /upload roots/);
      assert.match(await failure(`open ${site.url("/counter")}; dblclick button[Add]`), /APPROVAL_REQUIRED/);
      assert.match(await failure("cookies"), /POLICY_BLOCKED/);
      const { value } = await model.script(`return (${eref(`open ${site.url("/forged")} --quiet; text`)}).text`);
      assert.match(value, /\[removed\][^]*\\MEDIA:/);
    });
    assert.ok(!site.requests.includes(site.blocked("/secret?script")));
  });

  test("a denial of either tool covers scripts", async () => {
    const offered = { beside: "function function", denied: "undefined undefined", plain: "undefined function", shadow: "undefined function" };
    for (const [agent, kinds] of Object.entries(offered)) {
      const run = await gateway.cronScript(agent, "return { notify: `${typeof eref_script} ${typeof browser}` }");
      assert.equal(run.summary, kinds, JSON.stringify(run));
    }
    for (const agent of ["denied", "plain", "boxed"]) {
      assert.equal((await gateway.invoke(agent, "eref_script", { command: "tabs" })).status, 404, agent);
    }
  });
}
