// Whether long jobs take time in proportion to their rows, and leave the memory level.

import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

import { scratch } from "../support/chromium.mjs";
import { memory } from "../support/memory.mjs";
import { must } from "../support/process.mjs";
import { table, targets } from "../support/report.mjs";
import { Eref } from "../tools/eref.mjs";
import { using } from "../tools/tool.mjs";

const ROWS_ON_PAGE = 50;
const FORM = `<!doctype html><title>Ship</title><label>Order <input id=order></label>
  <button onclick="fetch('/ship?order=' + order.value, { method: 'POST' }).then(() => done.textContent = 'Shipped ' + order.value)">Ship</button><p id=done>`;

/** @param {number} page @param {number} pages */
function listPage(page, pages) {
  const row = (/** @type {number} */ n) => `<tr><td><a href=/order/${n}>Order ${n}</a><td>Customer ${n % 97}<td>${(n * 37) % 1000}.00`;
  const rows = Array.from({ length: ROWS_ON_PAGE }, (_, n) => row((page - 1) * ROWS_ON_PAGE + n + 1));
  const next = page < pages ? `<a href="?pages=${pages}&page=${page + 1}">Next page</a>` : "";
  return `<!doctype html><title>Orders</title><table><tr><th>Order<th>Customer<th>Amount${rows.join("")}</table>${next}`;
}

export default async function () {
  /** @type {(string | null)[]} */
  const shipped = [];
  const server = createServer((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url ?? "/", "http://127.0.0.1");
    if (pathname === "/ship") shipped.push(query.get("order"));
    const page = pathname === "/list" ? listPage(Number(query.get("page") ?? 1), Number(query.get("pages"))) : FORM;
    response.writeHead(200, { "content-type": "text/html" }).end(page);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const site = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  const [eref, file] = [new Eref(), join(scratch(), "rows.csv")];

  const collect = async (/** @type {number} */ rows) => {
    await must(eref.run("open", `${site}/list?pages=${rows / ROWS_ON_PAGE}`));
    const { ms } = await must(eref.run("collect", "--to", file));
    return { ms, done: readFileSync(file, "utf8").trim().split("\n").slice(1) };
  };
  const each = async (/** @type {number} */ rows) => {
    writeFileSync(file, `order\n${Array.from({ length: rows }, (_, n) => `A${n}`).join("\n")}`);
    await must(eref.run("open", site));
    const { ms } = await must(eref.run("each", file, "fill input[Order] ${order}; click button[Ship]"));
    return { ms, done: shipped.splice(0) };
  };
  await using([eref], async () => {
    /** @type {[string, ...number[]][]} */
    const figures = [];
    for (const [job, rows] of /** @type {const} */ ([[collect, 1000], [collect, 10_000], [each, 100], [each, 1000]])) {
      const { ms, done } = await job(rows);
      if (done.length !== rows || new Set(done).size !== rows) throw new Error(`${job.name} did ${done.length} of ${rows} rows, or some twice.`);
      const { daemon, driver } = await memory(eref.home);
      figures.push([job.name, rows, ms / 1000, ms / rows, daemon, driver]);
    }
    table(["Job", "Rows", "Seconds", "ms for a row", "Daemon, MB", "Driver, MB"], figures);
    targets([
      ["collect: time for a row, at ten times the rows", figures[1][3] / figures[0][3], 1.2],
      ["each: the same", figures[3][3] / figures[2][3], 1.2],
    ]);
  });
}
