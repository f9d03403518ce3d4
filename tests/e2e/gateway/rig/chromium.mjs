// A Chromium that the gateway has not launched: a user's own, with the gateway's extension in it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";

import { OPENCLAW_PACKAGE } from "./gateway.mjs";
import { freePorts, until } from "./http.mjs";

export async function launchChromium(folder) {
  const [port, extension] = [await freePorts(1), join(folder, "extension")];
  cpSync(join(OPENCLAW_PACKAGE, "dist/extensions/browser/chrome-extension"), extension, { recursive: true });
  const switches = [
    "--headless",
    "--no-sandbox",
    "--no-first-run",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    `--remote-debugging-port=${port}`,
    `--user-data-dir=${join(folder, "own-profile")}`,
    `--load-extension=${extension}`,
  ];
  const child = spawn(process.env.EREF_BROWSER, [...switches, "about:blank"], { stdio: "ignore" });
  const ended = once(child, "exit");
  const ask = async (path, method) => (await fetch(`http://127.0.0.1:${port}/json/${path}`, { method })).json();
  const isWorker = (target) => target.url.startsWith("chrome-extension://") && target.url.endsWith("/background.js");
  const worker = await until("the extension has started", async () => (await ask("list").catch(() => [])).find(isWorker));

  /** Does what the extension's options page does with a pasted pairing string. */
  async function pair(pairingString) {
    const options = await ask(`new?${worker.url.replace("background.js", "options.html")}`, "PUT");
    const socket = new WebSocket(options.webSocketDebuggerUrl);
    await once(socket, "open");
    const expression = `chrome.runtime.sendMessage(${JSON.stringify({ type: "pair", pairingString, accessMode: "all" })})`;
    await until("the extension is paired", async () => {
      socket.send(JSON.stringify({ id: 1, method: "Runtime.evaluate", params: { expression, awaitPromise: true, returnByValue: true } }));
      return JSON.parse((await once(socket, "message"))[0].data).result?.result.value?.ok;
    }, 60_000);
    socket.close();
  }
  return { port, pair, titles: async () => (await ask("list")).map((target) => target.title), close: () => (child.kill(), ended) };
}

/** Passes a connection on to `port` if its first request has this login, as a hosted browser does. */
export async function requireLogin(port, login) {
  const server = createServer((client) => {
    client.on("error", () => {}).once("data", (head) => {
      if (!head.includes(`Basic ${btoa(login)}`)) return void client.end("HTTP/1.1 401 Unauthorized\r\n\r\n");
      const browser = connect(port, "127.0.0.1").on("error", () => client.destroy());
      browser.write(head);
      client.pipe(browser).pipe(client);
    });
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return server.address().port;
}
