// Nobody acts as another: agents, their sessions and their subagents in one gateway.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { findOnWindows } from "../../../../plugin/src/program.ts";
import { listen, until } from "../rig/http.mjs";

/** Signs anyone in, and records who sent each note, from which session's page. */
async function serveDesk() {
  const notes = [];
  const server = await listen(async (request, response) => {
    const url = new URL(request.url, "http://desk");
    const form = new URLSearchParams(await text(request));
    let user = request.headers.cookie?.match(/desk=(\w+)/)?.[1] ?? "nobody";
    if (form.has("user")) response.setHeader("set-cookie", `desk=${(user = form.get("user"))}; HttpOnly`);
    if (form.has("note")) notes.push({ user, page: url.searchParams.get("page"), note: form.get("note") });
    response.writeHead(200, { "content-type": "text/html" }).end(`<title>${user}</title><h1>Hello ${user}</h1>
      <form method=post><input name=user aria-label=User><input type=password aria-label=Password><button>Sign in</button></form>
      <form method=post><input name=note aria-label=Note><button>Send</button></form>`);
  });
  return { ...server, notes, url: (page) => `http://127.0.0.1:${server.port}/?page=${page}` };
}

const signIn = (user) => `fill input[User] ${user}; fill input[Password] secret; click button[Sign in]`;

/** Numbers below `bound` that depend on the seed alone. */
function seeded(seed) {
  return (bound) => (seed = (seed * 48271) % 2147483647) % bound;
}

export function testOwners({ gateway }) {
  const withDesk = (name, run) =>
    test(name, async (t) => {
      // The gateway closes tabs beyond eight, and earlier tests have signed in on this host.
      for (const { targetId } of (await gateway.browser("main", { action: "tabs" })).details.tabs.slice(1)) {
        await gateway.browser("main", { action: "close", targetId });
      }
      rmSync(join(gateway.home, "owners"), { recursive: true, force: true });
      const desk = await serveDesk();
      t.after(() => desk.close());
      await run(desk, t);
    });
  const spawn = (agent, child) => gateway.turn(agent, (model) => gateway.playAside(child, (task) => model.tool("sessions_spawn", { task })));
  const closeTab = async (session, url) => {
    const { tabs } = (await gateway.browser(session, { action: "tabs" })).details;
    for (const tab of tabs.filter((tab) => tab.url === url)) await gateway.browser(session, { action: "close", targetId: tab.targetId });
  };

  test("a subagent inherits the denial of the browser", () =>
    spawn("denied", async (model) => assert.ok(!model.tools.includes("eref"), model.tools.join())));

  test("on Windows the plugin finds the program behind npm's script", () => {
    const program = `C:\\npm\\node_modules\\eref-win32-${process.arch}\\bin\\eref.exe`;
    assert.equal(findOnWindows("C:\\Windows;C:\\npm", (file) => file === program), program);
  });

  test("an array is one step", () =>
    gateway.turn("beside", async (model) => assert.match(await model.eref(["wait", "0.1"]), /^ok$/m)));

  withDesk("a session without a tab gets no other's, with either tool", async (desk) => {
    await gateway.eref("main:writer", `open ${desk.url("writer")}; fill input[Note] draft`);
    for (const session of ["beside:new", "main:new"]) {
      assert.match(await gateway.eref(session, "click button[Send]"), /NO_PAGE/);
      assert.match((await gateway.browser(session, { action: "act", kind: "press", key: "Enter" })).text, /another session's/);
      assert.match(await gateway.eref(session, `open ${desk.url("new")}`), /Hello/);
      await closeTab(session, desk.url("new"));
      for (let again = 0; again < 2; again++) assert.match(await gateway.eref(session, "click button[Send]"), /NO_PAGE/);
      await gateway.eref("main:writer", `open ${desk.url("writer")}; fill input[Note] draft`);
    }
    await gateway.browser("beside:mover", { action: "navigate", targetUrl: desk.url("mover") });
    assert.match(await gateway.eref("main:writer", "get value input[Note]"), /draft/);
    assert.deepEqual(desk.notes, []);
    await closeTab("beside:mover", desk.url("mover"));
    await gateway.eref("main:writer", "close");
  });

  withDesk("the operator's login serves every agent, and an agent's own reaches both its tools and nobody else", async (desk) => {
    const { details } = await gateway.browser("shadow:operator", { action: "open", targetUrl: desk.url("operator") });
    const signInThere = (user) => gateway.browser("shadow:operator", { action: "act", kind: "evaluate", targetId: details.targetId, fn: `() => { document.cookie = "desk=${user}" }` });
    await signInThere("operator");
    assert.match(await gateway.eref("coder:one", `open ${desk.url("one")}`), /Hello operator/);
    await gateway.eref("coder:one", signIn("carol"));
    await gateway.browser("coder:one", { action: "open", targetUrl: desk.url("two") });
    assert.match((await gateway.browser("coder:one", { action: "snapshot" })).text, /Hello carol/);
    assert.match(await gateway.eref("coder:one", "get url"), /page=two/);
    assert.match(await gateway.eref("main:other", `open ${desk.url("other")}`), /Hello operator/);

    await gateway.browser("main:shared", { action: "open", targetUrl: desk.url("shared") });
    assert.match(await gateway.eref("main:shared", signIn("mallory")), /POLICY_BLOCKED: this tab is the browser tool's/);
    await signInThere("; max-age=0");
    for (const page of ["operator", "shared"]) await closeTab("main:shared", desk.url(page));
    for (const session of ["coder:one", "main:other"]) await gateway.eref(session, "close");
  });

  withDesk("three agents at random: each note comes from its session's tab, under its agent's user", async (desk, t) => {
    const random = seeded(Number(process.env.EREF_TEST_SEED ?? 23));
    const agents = ["main", "beside", "upgrade"];
    const signedIn = new Set();
    const expected = [];
    const send = async (eref, agent, page, mustWork) => {
      const note = `note${expected.length}-${random(1e6)}`;
      const reply = await eref(`fill input[Note] ${note}; click button[Send]`);
      if (mustWork) assert.doesNotMatch(reply, /error /);
      if (/error /.test(reply)) return assert.match(reply, /NO_PAGE/);
      expected.push({ agent, page, note, mustBeOwn: mustWork && signedIn.has(agent) });
    };
    const seen = new Set();
    const events = { 14: "subagent", 28: "idle", 42: "restart", 50: "subagent" };
    for (let step = 0; step < 64; step++) {
      const [agent, page] = [agents[random(3)], `s${random(3)}`];
      const [session, url] = [`${agent}:${page}`, desk.url(`${agent}-${page}`)];
      const eref = (command) => gateway.eref(session, command);
      const event = events[step] ?? ["open", "signIn", "send", "send", "closeTab", "fresh"][random(6)];
      seen.add(event);
      if (event === "open") await eref(`open ${url}`);
      if (event === "send") await send(eref, agent, `${agent}-${page}`, false);
      if (event === "closeTab") await closeTab(session, url);
      if (event === "signIn") {
        assert.match(await eref(`open ${url}; ${signIn(agent)}`), new RegExp(`Hello ${agent}`));
        signedIn.add(agent);
      }
      if (event === "fresh") {
        await eref(`close; open ${url}`);
        await send(eref, agent, `${agent}-${page}`, true);
      }
      if (event === "subagent") {
        await spawn(agent, async (model) => {
          assert.match(await model.eref("click button[Send]"), /NO_PAGE/);
          await model.eref(`open ${desk.url(`child${step}`)}`);
          await send((command) => model.eref(command), agent, `child${step}`, true);
        });
      }
      if (event === "idle") await gateway.restart({ EREF_SESSION_IDLE: "3s" });
      if (step === 36) await until("idle tabs are closed", async () => !(await gateway.browser("main", { action: "tabs" })).text.includes("page="));
      if (event === "restart") await gateway.restart({ EREF_SESSION_IDLE: undefined });
    }
    t.diagnostic(`${expected.length} notes`);
    assert.ok(seen.size === 8 && expected.filter(({ mustBeOwn }) => mustBeOwn).length >= 5);
    assert.deepEqual(desk.notes.map(({ page, note }) => [page, note]), expected.map(({ page, note }) => [page, note]));
    for (const [at, { agent, mustBeOwn }] of expected.entries()) {
      assert.ok([agent, mustBeOwn ? agent : "nobody"].includes(desk.notes[at].user), `${agent} sent ${JSON.stringify(desk.notes[at])}`);
    }
  });
}
