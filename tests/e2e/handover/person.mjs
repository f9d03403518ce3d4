// A person at a hand-over link, in a browser of their own: node person.mjs CHROMIUM LINK desktop|phone [FOLDER]
// They solve tests/pages/handover/check.html. With a folder, pictures of what they see go there.

import assert from "node:assert/strict";

import { chromium } from "playwright-core";

const DEVICES = {
  desktop: { viewport: { width: 1280, height: 860 }, locale: "en" },
  phone: { viewport: { width: 390, height: 740 }, locale: "zh-CN", hasTouch: true, isMobile: true, deviceScaleFactor: 2 },
};

/** @param {{executablePath: string, link: string, device: "desktop" | "phone", folder?: string, login?: string}} visit */
export async function solve({ executablePath, link, device, folder, login }) {
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage(DEVICES[device]);
    page.setDefaultTimeout(90_000);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    const look = (name) => folder && page.screenshot({ path: `${folder}/${device}-${name}.png` });
    const cdp = await page.context().newCDPSession(page);
    const touch = (type, ...points) => cdp.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
    const shown = (condition) => page.waitForSelector(`main:has(#picture:not([hidden]))${condition}`);
    /** Where a place in the tab is on the person's screen. */
    const onScreen = async (x, y) => {
      const width = await page.waitForFunction(() => document.querySelector("#picture").naturalWidth);
      const box = await page.locator("#picture").boundingBox();
      const scale = box.width / (await width.jsonValue());
      return [box.x + x * scale, box.y + y * scale];
    };
    const tap = async (x, y) => (device === "phone" ? page.touchscreen.tap(...(await onScreen(x, y))) : page.mouse.click(...(await onScreen(x, y))));

    await page.goto(link);
    for (const attempt of login ? ["wrong", login] : []) {
      await page.waitForSelector(attempt === login ? "#refused:visible" : "#login:visible");
      assert.equal(await page.textContent("#reason"), "");
      await look("login");
      await page.fill("#login input", attempt);
      await page.keyboard.press("Enter");
    }
    await shown("");
    assert.match(await page.textContent("#reason"), /puzzle/);
    assert.match(await page.textContent("#origin"), /^http:\/\/127\.0\.0\.1:\d+$/);
    await look("start");

    if (device === "phone") {
      const width = async () => (await page.locator("#picture").boundingBox()).width;
      const before = await width();
      await touch("touchStart", [145, 350], [245, 350]);
      await touch("touchMove", [135, 350], [255, 350]);
      await touch("touchEnd");
      assert.ok((await width()) > before * 1.1, "two fingers zoom");
    }
    const [start, end] = [await onScreen(510, 330), await onScreen(690, 330)];
    if (device === "phone") {
      await touch("touchStart", start);
      for (let step = 1; step <= 8; step++) await touch("touchMove", [start[0] + ((end[0] - start[0]) * step) / 8, start[1]]);
      await touch("touchEnd");
    } else {
      await page.mouse.move(...start);
      await page.mouse.down();
      await page.mouse.move(...end, { steps: 8 });
      await page.mouse.up();
    }

    await tap(640, 390);
    if (device === "phone") await page.tap("#typing");
    await page.keyboard.type("4819");
    await (device === "phone" ? page.tap("[data-key=Backspace]") : page.keyboard.press("Backspace"));
    // As a paste arrives.
    await page.keyboard.insertText("516");
    await tap(640, 440);
    await cdp.send("Input.imeSetComposition", { text: "lina", selectionStart: 4, selectionEnd: 4 });
    await page.keyboard.insertText("李娜");
    if (folder) await page.waitForTimeout(1500);
    await look("typed");

    await tap(640, 490);
    await shown(":has(#popup:not([hidden])):has(#path:text('/popup'))");
    await look("popup");
    await tap(200, 100);
    await shown(":has(#popup[hidden]):not(:has(#path:text('/popup')))");
    await tap(640, 550);
    await page.waitForSelector("dialog[open] p:text('Go on?')");
    await look("dialog");
    await page.click("dialog [value=accept]");
    await page.click("#done");
    await page.waitForSelector(`#notice h1:text-is("${device === "phone" ? "已完成" : "Done"}")`);
    await look("done");
    assert.deepEqual(errors, []);
  } finally {
    await browser.close();
  }
}

if (import.meta.main) {
  const [executablePath, link, device, folder] = process.argv.slice(2);
  await solve({ executablePath, link, device, folder });
}
