// eref, through its command line.

import { CHROMIUM, scratch } from "../support/chromium.mjs";
import { must, run } from "../support/process.mjs";
import { repository } from "../support/site.mjs";
import { quote, words } from "./tool.mjs";

/** @import { Step, Tool } from "./tool.mjs" */

export const EREF = process.env.EREF ?? repository("target/release/eref");

/** For what is counted and not timed, so that a busy machine can count it too. */
const PATIENCE = "120s";

/** @type {Partial<Record<Step["verb"], string[]>>} */
const SPELLING = { look: ["snapshot"], read: ["text"], accept: ["dialog", "accept"] };

/** @implements {Tool} */
export class Eref {
  name = "eref";
  showsChanges = true;
  home = scratch();

  /** @param {string[]} args */
  run(...args) {
    // As bare an environment as agent-browser gets: certificates named there would be loaded at each start of Node.
    const { PATH, HOME, XDG_CACHE_HOME } = process.env;
    return run(EREF, args, { PATH, HOME, XDG_CACHE_HOME, EREF_HOME: this.home, EREF_BROWSER: CHROMIUM });
  }

  /** @param {string[]} args @returns {Promise<{ text: string, data: any }>} */
  async json(...args) {
    return JSON.parse((await must(this.run("--json", "--timeout", PATIENCE, ...args))).text);
  }

  /** @param {Step[]} steps */
  async perform(steps) {
    const commands = steps
      .filter(({ verb }) => verb !== "arrive")
      .map(({ verb, ref, text, value }) => words(SPELLING[verb] ?? verb, ref && `@${ref}`, text && `text=${text}`, value));
    const args = commands.length === 1 ? commands[0] : ["run", commands.map((command) => command.map(quote).join(" ")).join("; ")];
    return [{ ...(await this.run(...args)), sent: args.map(quote).join(" "), commands: commands.length }];
  }

  /** @param {string} text */
  controls(text) {
    const elements = text.matchAll(/(?<=^| )(e\d+)=(\w+)\[((?:[^\]\\]|\\.)*)\]/gm);
    return [...elements].map(([, ref, role, name]) => ({ ref, role, name: name.replace(/\\(.)/g, "$1") }));
  }

  /** @param {string} script */
  async evaluate(script) {
    return (await this.json("evaluate", script)).data;
  }

  reset() {
    return must(this.run("open", "about:blank", "--renumber"));
  }

  stop() {
    return this.run("shutdown");
  }
}
