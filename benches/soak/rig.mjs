// A home of its own, the real binary, and a site that writes down every order that it gets.

import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const BINARY = process.env.EREF ?? fileURLToPath(new URL("../../target/release/eref", import.meta.url));
const HANG_MS = 120_000;

// The request is synchronous, so the order has arrived by the time that the click is answered.
const page = (owner) => `<!doctype html><title>${owner}</title><h1>${owner}</h1>
  <label>Order <input id=order></label> <button id=send>Send</button> <p role=status id=result></p>
  <script>send.onclick = () => {
    const request = new XMLHttpRequest();
    request.open("GET", "/order?owner=${owner}&id=" + order.value, false);
    request.send();
    result.textContent = "Sent " + order.value;
  }</script>`;

export class Rig {
  home = mkdtempSync(join(tmpdir(), "eref-soak-"));
  problems = [];
  /** The owners of the pages from which each order came. */
  orders = new Map();
  #server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const [owner, id] = ["owner", "id"].map((name) => searchParams.get(name));
    if (pathname === "/order") this.orders.set(id, [...(this.orders.get(id) ?? []), owner]);
    response.writeHead(200, { "content-type": "text/html", "cache-control": "no-store" }).end(page(owner));
  });

  static async start() {
    const rig = new Rig();
    await once(rig.#server.listen(0, "127.0.0.1"), "listening");
    return rig;
  }

  url(owner) {
    return `http://127.0.0.1:${this.#server.address().port}/?owner=${owner}`;
  }

  problem(text) {
    console.error(`problem: ${text}`);
    this.problems.push(text);
  }

  /** Runs one command as a process of its own. */
  eref(session, ...words) {
    const env = { ...process.env, EREF_HOME: this.home, EREF_SESSION: session };
    return new Promise((resolve) => {
      execFile(BINARY, words, { env, timeout: HANG_MS }, (error, stdout, stderr) => {
        if (error?.killed) this.problem(`${session}: ${words.join(" ")} hung`);
        resolve({ ok: !error, text: stdout + stderr || String(error ?? "") });
      });
    });
  }

  /** Runs a command that must succeed and print `expected`. */
  async expect(session, words, expected = "") {
    const { ok, text } = await this.eref(session, ...words);
    if (!ok || !text.includes(expected)) this.problem(`${session}: ${words.join(" ")} gave ${text}`);
    return text;
  }

  /** This home's daemon and its descendants, and no other process. */
  family() {
    const daemon = Number(readFileSync(join(this.home, "run/daemon.pid"), "utf8"));
    const all = processes();
    const family = all.filter(({ pid }) => pid === daemon);
    for (const member of family) family.push(...all.filter(({ parent }) => parent === member.pid));
    return family.map((member) => ({ ...member, part: member.pid === daemon ? "daemon" : partOf(member.args) }));
  }

  /** Waits for `members` to end, and reports those that stay. */
  async expectGone(members, when) {
    const left = () => processes().filter(({ pid }) => members.some((member) => member.pid === pid));
    for (let tries = 0; tries < 300 && left().length > 0; tries++) await sleep(100);
    for (const { pid, args } of left()) this.problem(`${pid} is left ${when}: ${args.slice(0, 80)}`);
  }

  async stop() {
    await this.eref("default", "shutdown");
    this.#server.close().closeAllConnections();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function refOf(reply, element) {
  return `@${reply.split(`=${element}`)[0].split(/\s/).at(-1)}`;
}

function processes() {
  const table = execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,rss=,stat=,args="], { encoding: "utf8" });
  const rows = table.trim().split("\n");
  return rows.flatMap((row) => {
    const [pid, parent, kilobytes, state, ...args] = row.trim().split(/\s+/);
    const entry = { pid: Number(pid), parent: Number(parent), megabytes: kilobytes / 1024, args: args.join(" ") };
    return state.startsWith("Z") ? [] : [entry];
  });
}

function partOf(args) {
  if (args.includes("--type=renderer")) return "renderer";
  if (args.includes("run-driver")) return "driver";
  return args.includes("--user-data-dir") && !args.includes("--type=") ? "browser" : "helper";
}
