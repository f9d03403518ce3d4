// The child process that holds all of eref's logic. Both sides speak JSON lines.

import { AsyncLocalStorage } from "node:async_hooks";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";

import { cannotRun, messageOf, type Program } from "./program.ts";

/** Does something in the gateway for a call that is in progress. */
export type Serve = (service: string, params: unknown) => Promise<unknown>;

interface Message {
  id: number;
  /** The number of a question about the call; absent from its outcome. */
  ask?: number;
  service: string;
  params: unknown;
  value?: unknown;
  error?: string;
}

interface Waiting {
  resolve(value: unknown): void;
  reject(error: Error): void;
  serve: Serve;
}

interface Child {
  process: ChildProcessWithoutNullStreams;
  calls: Map<number, Waiting>;
}

const CRASHED =
  "error INTERNAL: eref's process ended, and the action may or may not have happened. " +
  "Take a snapshot before you repeat it.";
const CANCELLED = "error CANCELLED: the call was cancelled or took too long. Take a snapshot to see what happened.";

export class Bridge {
  #child: Child | undefined;
  #lastId = 0;
  /** The loopback port on which the child serves hand-over links. */
  handoverPort: number | undefined;

  /** Starts the child if there is none, so that a crash costs only the calls that were in progress. */
  call<T>(program: Program, body: object, serve: Serve, signal?: AbortSignal): Promise<T> {
    if (signal?.aborted) return Promise.reject(new Error(CANCELLED));
    const child = (this.#child ??= this.#start(program));
    const id = ++this.#lastId;
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();
    const cancel = () => {
      send(child, { cancel: id });
      reject(new Error(CANCELLED));
    };
    // The gateway keeps the caller's identity in async context, which the child's output does not carry.
    child.calls.set(id, { resolve, reject, serve: AsyncLocalStorage.bind(serve) });
    signal?.addEventListener("abort", cancel);
    holdEventLoop(child);
    send(child, { id, ...body });
    return promise.finally(() => {
      signal?.removeEventListener("abort", cancel);
      child.calls.delete(id);
      holdEventLoop(child);
    }) as Promise<T>;
  }

  /** The child ends when its input does, as it also would if the gateway were killed. */
  stop(): void {
    this.#child?.process.stdin.end();
    this.#child = this.handoverPort = undefined;
  }

  #start(program: Program): Child {
    const child: Child = { process: spawn(program.binary, ["openclaw", "bridge"], { env: program.env }), calls: new Map() };
    const fail = (message: string) => {
      if (this.#child === child) this.#child = this.handoverPort = undefined;
      for (const call of child.calls.values()) call.reject(new Error(message));
    };
    child.process.on("error", (cause) => fail(cannotRun(program, cause)));
    child.process.on("exit", () => fail(CRASHED));
    child.process.stdin.on("error", () => {}); // A broken pipe is reported by the exit.
    child.process.stderr.on("data", (chunk: Buffer) => process.stderr.write(chunk));
    // Not readline, which also breaks lines at U+2028.
    let rest = "";
    child.process.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = chunk.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const line of lines) receive(child, line).catch(() => child.process.kill());
    });
    child.process.unref();
    for (const pipe of [child.process.stdin, child.process.stderr]) (pipe as Socket).unref();
    return child;
  }
}

async function receive(child: Child, line: string): Promise<void> {
  const message = JSON.parse(line) as Message;
  const call = child.calls.get(message.id);
  if (message.ask === undefined) {
    if (message.error === undefined) call?.resolve(message.value);
    else call?.reject(new Error(message.error));
    return;
  }
  try {
    if (!call) throw new Error("the call has ended");
    send(child, { answer: message.ask, value: (await call.serve(message.service, message.params)) ?? null });
  } catch (cause) {
    send(child, { answer: message.ask, error: messageOf(cause) });
  }
}

function send(child: Child, message: object): void {
  // Half of a surrogate pair is not Unicode, and would make the whole line unreadable.
  const wellFormed = (_key: string, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value);
  child.process.stdin.write(`${JSON.stringify(message, wellFormed)}\n`);
}

/** An idle child must not keep a one-shot `openclaw agent --local` from exiting. */
function holdEventLoop(child: Child): void {
  for (const handle of [child.process, child.process.stdout as Socket]) {
    if (child.calls.size > 0) handle.ref();
    else handle.unref();
  }
}
