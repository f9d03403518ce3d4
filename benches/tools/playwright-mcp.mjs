// playwright-mcp, over a connection that stays open, so that no call pays for a process.

import { CHROMIUM, scratch, VIEWPORT } from "../support/chromium.mjs";
import { must } from "../support/process.mjs";
import { repository } from "../support/site.mjs";
import { McpClient } from "./mcp-client.mjs";
import { controlsOfTree } from "./tool.mjs";

/** @import { Step, Tool } from "./tool.mjs" */

const ARGUMENTS = [
  repository("benches/node_modules/@playwright/mcp/cli.js"),
  "--headless",
  "--isolated",
  `--executable-path=${CHROMIUM}`,
  `--viewport-size=${VIEWPORT.width}x${VIEWPORT.height}`,
  // It then spends nothing on code samples, or on snapshots that were not asked for.
  "--codegen=none",
  "--snapshot-mode=none",
];
/** @type {Partial<Record<Step["verb"], string>>} */
const FIELD_TYPES = { fill: "textbox", select: "combobox" };

/** @param {Step[]} steps a run of fields, or one other step @returns {[string, object]} */
function toolCall(steps) {
  const [{ verb, ref, text, value }] = steps;
  switch (verb) {
    case "open":
      return ["browser_navigate", { url: value }];
    case "look":
    case "read":
      return ["browser_snapshot", {}];
    case "click":
      return ["browser_click", { target: ref ?? `text=${text}` }];
    case "press":
      return ["browser_press_key", { key: value }];
    case "accept":
      return ["browser_handle_dialog", { accept: true, promptText: value }];
    default: {
      const fields = steps.map((step) => ({ name: step.ref, type: FIELD_TYPES[step.verb], target: step.ref, value: step.value }));
      return ["browser_fill_form", { fields }];
    }
  }
}

/** @implements {Tool} */
export class PlaywrightMcp {
  name = "playwright-mcp";
  showsChanges = false;
  controls = controlsOfTree;
  /** @type {McpClient | undefined} */
  #client;

  /** @param {string} name @param {object} args */
  #call(name, args) {
    this.#client ??= new McpClient(process.execPath, ARGUMENTS, { cwd: scratch() });
    return this.#client.call(name, args);
  }

  /** @param {Step[]} steps */
  async perform(steps) {
    /** @type {Step[][]} */
    const groups = [];
    for (const step of steps.filter(({ verb }) => verb !== "arrive")) {
      const last = groups.at(-1);
      if (last && step.verb in FIELD_TYPES && last[0].verb in FIELD_TYPES) last.push(step);
      else groups.push([step]);
    }
    const calls = [];
    for (const [name, args] of groups.map(toolCall)) {
      calls.push({ ...(await this.#call(name, args)), sent: name + JSON.stringify(args), commands: 1 });
    }
    return calls;
  }

  /** @param {string} script */
  async evaluate(script) {
    const { text } = await must(this.#call("browser_evaluate", { function: `() => (${script}) ?? null` }));
    return JSON.parse(text.split(/^### /m)[1].replace("Result", ""));
  }

  reset() {
    return must(this.#call("browser_navigate", { url: "about:blank" }));
  }

  async stop() {
    await this.#client?.close();
    this.#client = undefined;
  }
}
