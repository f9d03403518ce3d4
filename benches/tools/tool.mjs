// What the benchmarks ask of every tool.

/** @typedef {import("../support/process.mjs").Answer} Answer */

/**
 * One call of the tool: what the model wrote, how many commands that was, and the answer.
 * @typedef {Answer & { sent: string, commands: number }} Call
 */

/**
 * A command in no tool's spelling. `look` shows the controls, `read` the text, and `arrive` waits for a new page.
 * @typedef {object} Step
 * @property {"open" | "look" | "read" | "arrive" | "click" | "fill" | "select" | "press" | "accept"} verb
 * @property {string} [ref]
 * @property {string} [text] Names the target by its text, where it has no ref.
 * @property {string} [value]
 */

/**
 * @typedef {object} Tool
 * @property {string} name
 * @property {boolean} showsChanges Whether an action's reply shows the page, so that no `look` need follow.
 * @property {(steps: Step[]) => Promise<Call[]>} perform Takes the steps in as few calls as it can.
 * @property {(text: string) => Control[]} controls The controls that a reply shows.
 * @property {(script: string) => Promise<any>} evaluate
 * @property {() => Promise<unknown>} reset Leaves a running browser on a blank page.
 * @property {() => Promise<unknown>} stop
 */

/** @typedef {{ ref: string, role: string, name: string }} Control */

/** A word as a model would write it for a shell. @param {string} word */
export const quote = (word) => (/^[\w@:/.,=-]+$/.test(word) ? word : word.includes('"') ? `'${word}'` : `"${word}"`);

/** A command's words, less those that it lacks. @param {(string | string[] | undefined)[]} parts */
export const words = (...parts) => parts.flatMap((part) => part ?? []);

/** The controls in the YAML-like trees of both peers. @param {string} text @returns {Control[]} */
export function controlsOfTree(text) {
  const lines = text.matchAll(/^( *)- '?(\w+)(?: "((?:[^"\\\n]|\\.)*)")?[^\n]*?\bref=(\w+)[^\]\n]*\](?: \[[^\]\n]*\])*(?:: (.*))?(?=.*((?:\n\1 .*)*))/gm);
  // Playwright leaves out a name that the lines below it spell.
  return [...lines].map(([, , role, name, ref, content, below]) => ({ ref, role, name: name ?? content ?? (/^(link|button)$/.test(role) ? below : "") }));
}

/** Takes `steps`, and fails if the tool does. @param {Tool} tool @param {Step[]} steps */
export async function performAll(tool, steps) {
  const calls = await tool.perform(steps);
  const text = calls.map((call) => call.text).join("\n");
  if (calls.some((call) => !call.ok)) throw new Error(`${tool.name} failed at ${JSON.stringify(steps)}:\n${text.slice(-1000)}`);
  return { calls, text, ms: calls.reduce((total, call) => total + call.ms, 0) };
}

/** `steps`, and what it takes this tool to see their result. @param {Tool} tool @param {Step[]} steps @returns {Step[]} */
export const andLook = (tool, steps) => (tool.showsChanges ? steps : [...steps, { verb: "look" }]);

/** Runs `work`, and stops the tools whatever happens. @template T @param {Pick<Tool, "stop">[]} tools @param {() => Promise<T>} work */
export async function using(tools, work) {
  const stop = () => Promise.allSettled(tools.map((tool) => tool.stop()));
  const interrupted = () => stop().then(() => process.exit(130));
  process.once("SIGINT", interrupted);
  try {
    return await work();
  } finally {
    await stop();
    process.off("SIGINT", interrupted);
  }
}
