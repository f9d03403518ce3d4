// The same calls of the built-in tool have the same effects on the page, with the plugin off and in each mode.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { refOf } from "../rig/model.mjs";

/** It reports each effect before its handler returns, so the list is whole when a call is. */
const PAGE = `<!doctype html><title>Bench</title>
<script>
  function tell(...words) {
    const request = new XMLHttpRequest();
    request.open("GET", "/effect?" + encodeURIComponent(words.join(" ")), false);
    request.send();
  }
  const held = (event) => ["shift", "alt"].filter((key) => event[key + "Key"]);
  for (const type of ["click", "dblclick", "contextmenu"]) {
    addEventListener(type, (event) => event.target.matches("button") && tell(type, event.target.textContent, ...held(event)));
  }
  addEventListener("keydown", (event) => /Enter|Escape/.test(event.key) && tell("key", event.key, event.target.value));
  // The gateway sets a new document's media again, so only the first page listens.
  for (const [media, effect] of location.search ? [] : [["(width: 900px)", "resized"], ["(prefers-color-scheme: dark)", "dark"]]) {
    matchMedia(media).addEventListener("change", () => tell(effect), { once: true });
  }
</script>
<button id="b" style="position: absolute; left: 600px; top: 0; width: 80px; height: 40px">Plain</button>
<p><input aria-label="Name" id="user"> <input aria-label="Note" id="note"> <input type="checkbox" aria-label="Agree" id="agree">
<select aria-label="Size" id="size"><option>Small<option value="l">Large</select>
<p><input type="file" aria-label="File" onchange="tell('file', this.files[0].name)">
<button onmouseenter="tell('hover')">Tip</button> <button onclick="tell('answer', prompt('Who?'))">Ask</button>
<button onclick="tell('form', user.value, note.value, agree.checked, size.value)">Report</button>
<p><a href="#" draggable="true">Card</a> <a href="#" ondragover="event.preventDefault()" ondrop="tell('drop'); return false">Bin</a>
<a href="/invoice?month=May" onclick="tell('download')">Invoice</a> <a href="/bench?next">Next</a>
<p style="margin-top: 1500px"><button id="far" onmouseenter="tell('hover far')">Far</button>`;

/** Every action and kind of the tool's schema that touches a page. `ref` gives a control's ref by its name. */
function calls(ref, url) {
  const act = (kind, fields) => ({ action: "act", kind, ...fields });
  const [plain, report] = [ref("Plain"), { kind: "click", ref: ref("Report") }];
  const missing = { kind: "select", ref: ref("Size"), values: ["Huge"], timeoutMs: 500 };
  return [
    act("click", { ref: plain, modifiers: ["Shift", "Alt"], delayMs: 20 }),
    act("click", { ref: plain, doubleClick: true }),
    { action: "act", request: { kind: "click", ref: plain, button: "right" } },
    act("clickCoords", { x: 620, y: 20 }),
    act("hover", { ref: ref("Tip") }),
    act("type", { ref: ref("Name"), text: "--ada 李", submit: true }),
    act("press", { key: "Esc" }),
    act("batch", {
      actions: [
        { kind: "fill", fields: [{ ref: ref("Name"), value: 7 }, { ref: ref("Agree"), type: "checkbox", value: true }] },
        { kind: "type", ref: ref("Note"), text: "hi", slowly: true },
        { kind: "select", ref: ref("Size"), values: ["l"] },
        { kind: "wait", fn: "() => (tell('waited'), true)", text: "Report" },
        report,
      ],
    }),
    act("batch", { actions: [missing, report] }),
    act("batch", { actions: [missing, report], stopOnError: false }),
    act("drag", { startRef: ref("Card"), endRef: ref("Bin") }),
    { action: "upload", inputRef: ref("File"), paths: ["media://inbound/parity.txt"] },
    { action: "download", ref: ref("Invoice"), path: "parity.csv" },
    act("click", { ref: ref("Ask") }),
    { action: "dialog", accept: true, promptText: "Ada" },
    { action: "screenshot", ref: plain },
    act("scrollIntoView", { ref: ref("Far") }),
    act("evaluate", { ref: ref("Far"), fn: "(el) => tell(el.id, el.getBoundingClientRect().top < innerHeight)" }),
    act("resize", { width: 900, height: 600 }),
    { action: "emulate", colorScheme: "dark" },
    act("batch", { actions: [{ kind: "click", ref: ref("Next") }, { kind: "click", selector: "#b" }] }),
    { action: "navigate", targetUrl: `${url}?again` },
    act("click", { selector: "#b" }),
    { action: "close" },
  ];
}

const EFFECTS = [
  "click Plain shift alt",
  "click Plain", "click Plain", "dblclick Plain",
  "contextmenu Plain",
  "click Plain",
  "hover",
  "key Enter --ada 李",
  "key Escape --ada 李",
  "waited", "form 7 hi true l", "click Report",
  "form 7 hi true l", "click Report",
  "drop",
  "file parity.txt",
  "download",
  "answer Ada", "click Ask",
  "far true",
  "resized",
  "dark",
  "click Plain",
];

/** Runs first, in a gateway that has started with the plugin off, and turns it on. */
export function testParity({ gateway, site, pages }) {
  const effects = [];
  pages["/bench"] = PAGE;
  pages["/effect"] = (url, response) => response.end(void effects.push(decodeURIComponent(url.search.slice(1))));

  async function run(model) {
    mkdirSync(join(gateway.folder, "media/inbound"), { recursive: true });
    writeFileSync(join(gateway.folder, "media/inbound/parity.txt"), "text");
    effects.length = 0;
    await model.browser({ action: "open", targetUrl: site.url("/bench") });
    const page = await model.browser({ action: "snapshot" });
    const results = [];
    for (const call of calls((name) => refOf(page, name), site.url("/bench"))) results.push(await model.browser(call));
    assert.deepEqual(effects, EFFECTS, `${effects.join("\n")}\n${results.filter((text) => /error|fail/i.test(text)).join("\n")}`);
    return results;
  }
  const overHttp = (session) => ({ browser: async (args) => (await gateway.browser(session, args)).text });

  test("with the plugin off, the built-in tool has the expected effects", async (t) => {
    t.after(() => {
      gateway.configure({ plugins: { entries: { eref: { enabled: true } } } });
      // Until it restarts, the gateway keeps the tools of a plugin that was off from cron's scripts.
      return gateway.restart();
    });
    await gateway.browser("main:off", { action: "start", timeoutMs: 120_000 });
    await run(overHttp("main:off"));
  });

  test("it has the same in shadow", () => run(overHttp("shadow:parity")));

  test("it has the same beside eref, which is attached", async () => {
    await gateway.eref("main:attached", `open ${site.url("/login")}`);
    await run(overHttp("beside:parity"));
  });

  test("it has the same in upgrade, where the refs are eref's", async () => {
    const restore = gateway.setPolicy("");
    await gateway.turn("upgrade", async (model) => {
      const results = await run(model);
      assert.match(results.at(-4), /Batch aborted after action 1 because the page navigated; 1 remaining/);
    }).finally(restore);
  });
}
