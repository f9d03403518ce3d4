// As much of an MCP client as the benchmarks need: a server on standard input and output, and its tools.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export class McpClient {
  #server;
  #exited;
  /** @type {Map<number, (message: any) => void>} */
  #waiting = new Map();
  #sent = 0;

  /** @param {string} program @param {string[]} args @param {import("node:child_process").SpawnOptions} options */
  constructor(program, args, options) {
    this.#server = spawn(program, args, { ...options, stdio: ["pipe", "pipe", "inherit"] });
    createInterface({ input: this.#server.stdout }).on("line", (line) => {
      const message = JSON.parse(line);
      if (!message.method) this.#waiting.get(message.id)?.(message);
    });
    this.#exited = once(this.#server, "exit").then(() => {
      for (const answer of this.#waiting.values()) answer({ error: { message: "the MCP server has exited" } });
    });
    const clientInfo = { name: "eref-benchmarks", version: "1" };
    this.ready = this.#request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }).then(() =>
      this.#send({ method: "notifications/initialized" }),
    );
  }

  /** @param {object} message */
  #send(message) {
    this.#server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /** @param {string} method @param {object} params */
  async #request(method, params) {
    const id = ++this.#sent;
    this.#send({ id, method, params });
    const { result, error } = await new Promise((resolve) => this.#waiting.set(id, resolve));
    this.#waiting.delete(id);
    if (error) throw new Error(error.message);
    return result;
  }

  /** @param {string} name @param {object} args @returns {Promise<import("../support/process.mjs").Answer>} */
  async call(name, args) {
    const started = performance.now();
    await this.ready;
    /** @type {{ isError?: boolean, content: { text?: string }[] }} */
    const { isError, content } = await this.#request("tools/call", { name, arguments: args });
    return { ok: !isError, text: content.map((part) => part.text ?? "").join("\n"), ms: performance.now() - started };
  }

  async close() {
    this.#server.stdin.end();
    await this.#exited;
  }
}
