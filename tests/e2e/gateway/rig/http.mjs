// Loopback servers, and waiting.

import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

export async function listen(handle, port = 0) {
  const server = createServer(handle).listen(port, "127.0.0.1");
  await once(server, "listening");
  const close = () => {
    server.closeAllConnections();
    return new Promise((resolve) => server.close(resolve));
  };
  return { port: server.address().port, close };
}

/** The first of `count` free ports in a row, below the range that the system gives out by itself. */
export async function freePorts(count) {
  for (;;) {
    const first = 20_000 + Math.floor(Math.random() * 10_000);
    const tries = await Promise.allSettled(Array.from({ length: count }, (_, n) => listen(() => {}, first + n)));
    await Promise.all(tries.map((attempt) => attempt.value?.close()));
    if (tries.every((attempt) => attempt.value)) return first;
  }
}

/** Serves `pages`, which maps a path to HTML or to a handler, and records what is asked for. */
export async function serveSite(pages) {
  const requests = [];
  const { port, close } = await listen((request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    requests.push(url.href);
    const page = pages[url.pathname];
    if (typeof page === "function") return page(url, response);
    response.writeHead(page ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(page ?? "");
  });
  return {
    requests,
    close,
    url: (path) => `http://127.0.0.1:${port}${path}`,
    /** The same server under a name that the gateway's policy does not allow. */
    blocked: (path) => `http://localhost:${port}${path}`,
  };
}

export async function until(what, holds, patienceMs = 480_000) {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(100)) {
    const value = await holds();
    if (value) return value;
  }
  throw new Error(`gave up waiting until ${what}`);
}
