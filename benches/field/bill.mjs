// What a model's user pays for a list of calls, in input tokens. docs/benchmarks.md gives the reasons.

import { tokens } from "../support/report.mjs";

/** About what a model is charged for a picture of 1280x720. */
const SCREENSHOT_TOKENS = 1200;
/** A system prompt, with the definitions of the tools. */
const PROMPT_TOKENS = 10_000;
/** The usual prices, as multiples of an input token's. */
const [WRITTEN, CACHED, READ_AGAIN] = [5, 1.25, 0.1];

/** @typedef {{ task: string, args: string[], reply: string, ok: boolean, ms: number, line: string }} Call Calls on one shell line are one turn. */

/** Each call with its share of the bill. Each application is a conversation of its own. @param {Call[]} calls */
export function billed(calls) {
  /** @type {Map<string, { length: number, line: string }>} */
  const conversations = new Map();
  return calls.map((call) => {
    const app = call.task.split("-")[0];
    const before = conversations.get(app) ?? { length: 0, line: "" };
    const written = tokens(call.args.join(" "));
    const pictures = Number(/\bscreenshot/.test(call.args.join(" ")));
    const added = written + tokens(call.reply) + pictures * SCREENSHOT_TOKENS;
    const turns = Number(call.line !== before.line);
    conversations.set(app, { length: before.length + added, line: call.line });
    const bill = written * WRITTEN + added * CACHED + turns * (PROMPT_TOKENS + before.length) * READ_AGAIN;
    return { ...call, turns, pictures, tokens: added, bill };
  });
}
