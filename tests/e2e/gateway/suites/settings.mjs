// The commands that set the browser up, in the gateway's own browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { repository } from "../rig/gateway.mjs";

export function testSettings({ gateway, site, pages }) {
  const eref = (command) => gateway.eref("main:settings", command);

  test("emulation set before the first page holds on it, and a permission is given", async () => {
    pages["/whereabouts"] = `<meta name=viewport content="width=device-width"><p role=status id=said></p>
      <button onclick="navigator.geolocation.getCurrentPosition(({ coords }) =>
        said.textContent = [coords.latitude, innerWidth, navigator.language])">Find me</button>`;
    await eref(`emulate --device "Pixel 7" --locale de-DE --geolocation 48.21,16.37; open ${site.url("/whereabouts")}`);
    assert.match(await eref('permit geolocation; click "button[Find me]"; wait text 48.21'), /48\.21,412,de-DE/);
  });

  test("a PDF is read, and logins stay closed", async () => {
    const pdf = readFileSync(repository("tests/pages/widgets/statement.pdf"));
    pages["/statement.pdf"] = (_, response) => response.writeHead(200, { "content-type": "application/pdf" }).end(pdf);
    assert.match(await eref(`open ${site.url("/statement.pdf")}; text`), /Closing balance 4,182\.60/);
    assert.match(await eref("cookies"), /POLICY_BLOCKED: .*expose_logins/);
    await eref("close");
  });
}
