// Running a program and timing all of it, from spawn to exit.

import { spawn } from "node:child_process";
import { once } from "node:events";

/** @typedef {{ ok: boolean, text: string, ms: number }} Answer */

const PATIENCE_MS = 180_000;

/** @param {string} program @param {string[]} args @param {NodeJS.ProcessEnv} [env] @returns {Promise<Answer>} */
export async function run(program, args, env) {
  const started = performance.now();
  const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe"], timeout: PATIENCE_MS });
  let text = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (chunk) => (text += chunk));
  const [status] = await once(child, "close");
  return { ok: status === 0, text: text.trimEnd(), ms: performance.now() - started };
}

/** The answer, unless it is a failure. @param {Promise<Answer>} pending */
export async function must(pending) {
  const answer = await pending;
  if (!answer.ok) throw new Error(answer.text.slice(0, 2000));
  return answer;
}
