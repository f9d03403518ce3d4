// agent-browser, through its native binary: npm's launcher would add Node's start to every call.

import { chmodSync } from "node:fs";

import { CHROMIUM, scratch, VIEWPORT } from "../support/chromium.mjs";
import { must, run } from "../support/process.mjs";
import { repository } from "../support/site.mjs";
import { controlsOfTree, quote, words } from "./tool.mjs";

/** @import { Step, Tool } from "./tool.mjs" */

export const BINARY = repository(`benches/node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
chmodSync(BINARY, 0o755);

/** @type {Partial<Record<Step["verb"], string[]>>} */
const SPELLING = { look: ["snapshot", "-i"], read: ["get", "text", "body"], arrive: ["wait", "--url"], accept: ["dialog", "accept"] };

/** @implements {Tool} */
export class AgentBrowser {
  showsChanges = false;
  controls = controlsOfTree;
  #home = scratch();
  #batches;

  /** Its guide teaches one command to a call, but it can also take several. */
  constructor({ batches = true } = {}) {
    this.#batches = batches;
    this.name = batches ? "agent-browser" : "agent-browser, unbatched";
  }

  /** @param {string[]} args */
  run(...args) {
    return run(BINARY, args, {
      PATH: process.env.PATH,
      HOME: this.#home,
      AGENT_BROWSER_SOCKET_DIR: this.#home,
      AGENT_BROWSER_EXECUTABLE_PATH: CHROMIUM,
      AGENT_BROWSER_NO_VERSION_CHECK: "1",
    });
  }

  /** @param {Step[]} steps */
  async perform(steps) {
    const commands = steps.map(({ verb, ref, text, value }) => words(text && ["find", "text", text], SPELLING[verb] ?? verb, ref && `@${ref}`, value));
    const calls = [];
    for (const group of this.#batches ? [commands] : commands.map((command) => [command])) {
      const args = group.length === 1 ? group[0] : ["batch", ...group.map((command) => command.map(quote).join(" "))];
      calls.push({ ...(await this.run(...args)), sent: args.map(quote).join(" "), commands: group.length });
    }
    return calls;
  }

  /** @param {string} script */
  async evaluate(script) {
    return JSON.parse((await must(this.run("--json", "eval", script))).text).data.result;
  }

  async reset() {
    await must(this.run("open", "about:blank"));
    await must(this.run("set", "viewport", `${VIEWPORT.width}`, `${VIEWPORT.height}`));
  }

  stop() {
    return this.run("close");
  }
}
