// A model whose every move is made by a script. It speaks OpenAI's streaming protocol.

import { json } from "node:stream/consumers";

import { listen } from "./http.mjs";

let lastCallId = 0;
let lastTurn = 0;

export const textOf = ({ content }) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

/** One agent turn, from the model's side. */
class Turn {
  /** What the user says, by which the turn's requests are told from those of others. */
  prompt = `Go on (${++lastTurn}).`;
  /** Each request that the model received, with the tool call that it answered with. */
  exchanges = [];
  #arrival = Promise.withResolvers();
  #response;
  #described = new Set();
  #isFinished = false;

  get request() {
    return this.exchanges.at(-1).request;
  }

  get tools() {
    return this.request.tools.map((tool) => tool.function.name);
  }

  receive(request, response) {
    this.exchanges.push({ request });
    this.#response = response;
    if (this.#isFinished) this.finish();
    else this.#arrival.resolve();
  }

  fail(error) {
    this.#arrival.reject(error);
  }

  async nextRequest() {
    await this.#arrival.promise;
    this.#arrival = Promise.withResolvers();
    this.#arrival.promise.catch(() => {});
  }

  /** Calls a tool, and returns the text that the model then receives for it. */
  async call(name, args) {
    const call = { id: `call${++lastCallId}`, type: "function", function: { name, arguments: JSON.stringify(args) } };
    this.exchanges.at(-1).call = call;
    this.#send({ tool_calls: [{ index: 0, ...call }] }, "tool_calls");
    await this.nextRequest();
    return textOf(this.request.messages.findLast((message) => message.role === "tool"));
  }

  eref(command) {
    return this.call("eref", { command });
  }

  /** Runs a script in Code Mode to its end. Gives its `value` or `error`, and the `reply` that held that. */
  async script(code) {
    for (let reply = await this.call("exec", { code }); ; ) {
      const result = JSON.parse(reply.match(/^\{[^]*\}$/m)?.[0] ?? JSON.stringify({ error: reply }));
      if (result.status !== "waiting") return { ...result, reply };
      reply = await this.call("wait", { runId: result.runId });
    }
  }

  browser(args) {
    return this.tool("browser", args);
  }

  /** Calls one of the gateway's tools, by way of Tool Search if that hides it. */
  async tool(id, args) {
    if (this.tools.includes(id)) return this.call(id, args);
    if (!this.#described.has(id)) await this.call("tool_describe", { id });
    this.#described.add(id);
    return this.call("tool_call", { id, args });
  }

  /** Ends the turn, and any that follows in its session, such as the one that hears of a subagent's end. */
  finish() {
    this.#isFinished = true;
    if (this.#response) this.#send({ content: "Done." }, "stop");
  }

  #send(delta, reason) {
    const chunk = (choice) => `data: ${JSON.stringify({ id: "scripted", choices: [{ index: 0, ...choice }] })}\n\n`;
    this.#response.writeHead(200, { "content-type": "text/event-stream" });
    this.#response.end(`${chunk({ delta: { role: "assistant", ...delta } })}${chunk({ delta: {}, finish_reason: reason })}data: [DONE]\n\n`);
    this.#response = undefined;
  }
}

/** Gives each request to the earliest turn whose prompt it holds. */
export async function serveModel() {
  const turns = [];
  const server = await listen(async (request, response) => {
    // A cron run first asks whether the provider is there.
    if (request.method === "GET") return void response.end(`{"data": []}`);
    const body = await json(request);
    const said = body.messages.filter((message) => message.role === "user").map(textOf).join("\n");
    const turn = body.tools && turns.find(({ prompt }) => said.includes(prompt));
    if (turn) turn.receive(body, response);
    else response.writeHead(400).end();
  });
  return { ...server, newTurn: () => turns[turns.push(new Turn()) - 1] };
}

/** The ref that a reply gives to a control, in eref's format or the built-in tool's. */
export function refOf(reply, name) {
  const compact = reply.match(new RegExp(`\\b(e\\d+)=\\w+\\[${RegExp.escape(name)}\\]`));
  const builtin = reply.match(new RegExp(`- (?!heading)\\w+ \\\\?"${RegExp.escape(name)}\\\\?"(?: \\[[\\w=]+\\])*? \\[ref=(\\w+)\\]`));
  const found = compact ?? builtin;
  if (!found) throw new Error(`no ref for ${name} in:\n${reply}`);
  return found[1];
}
