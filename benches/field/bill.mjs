// What a model's user pays for a list of calls, in input tokens. docs/benchmarks.md gives the reasons.

import { tokens } from "../support/report.mjs";

/** About what a model is charged for a picture of 1280x720. */
const SCREENSHOT_TOKENS = 1200;
/** A system prompt, with the definitions of the tools. */
const PROMPT_TOKENS = 10_000;
/** The usual prices, as multiples of an input token's. */
const [WRITTEN, CACHED, READ_AGAIN] = [5, 1.25, 0.1];
/** No model answers faster than this, so a call that follows sooner was on the same shell line. */
const THINKING_MS = 1000;

/** @typedef {{ task: string, args: string[], reply: string, ok: boolean, ms: number, ended: number }} Call */

/** Each call with its share of the bill. Each application is a conversation of its own. @param {Call[]} calls */
export function billed(calls) {
  /** @type {Map<string, { length: number, ended: number }>} */
  const conversations = new Map();
  return calls.map((call) => {
    const app = call.task.split("-")[0];
    const before = conversations.get(app) ?? { length: 0, ended: 0 };
    const written = tokens(call.args.join(" "));
    const pictures = Number(/\bscreenshot/.test(call.args.join(" ")));
    const added = written + tokens(call.reply) + pictures * SCREENSHOT_TOKENS;
    const turns = Number(call.ended - call.ms - before.ended > THINKING_MS);
    conversations.set(app, { length: before.length + added, ended: call.ended });
    const bill = written * WRITTEN + added * CACHED + turns * (PROMPT_TOKENS + before.length) * READ_AGAIN;
    return { ...call, turns, pictures, tokens: added, bill };
  });
}
