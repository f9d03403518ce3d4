// Tells the calls that a script makes from the model's own, and shows eref's ledger what such scripts cost.

import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

import type { Client } from "./client.ts";
import { type Run, runOf } from "./context.ts";
import { messageOf } from "./program.ts";
import { shared } from "./shared.ts";

/** The id of a call through the catalog is built from that of the call whose result the model gets. */
const NESTED = /^tool_search_code:(.+):\w+:\d+$/;
const PATIENCE_MS = 30_000;

export function plainId(toolCallId: string): string {
  return toolCallId.replace(/[^A-Za-z0-9]/g, "").slice(0, 40);
}

export function outerId(toolCallId = ""): string {
  return plainId(NESTED.exec(toolCallId)?.[1] ?? toolCallId);
}

/** Whether a call came through the catalog. If so, the call around it counts as a turn of browsing. */
export function noteIfScripted(sessionKey: string | undefined, toolCallId = ""): boolean {
  if (!NESTED.test(toolCallId)) return false;
  shared.scripts.set(`${sessionKey} ${outerId(toolCallId)}`, true);
  return true;
}

export function measureScripts(api: OpenClawPluginApi, client: Client): void {
  const record = (hook: Run, heard: object) => {
    const caller = { run: runOf(hook), toolName: "eref", signal: AbortSignal.timeout(PATIENCE_MS) };
    client.call(caller, { heard }).catch((cause) => client.warn(messageOf(cause)));
  };
  api.on(
    "after_tool_call",
    ({ toolCallId, error, durationMs = 0 }, hook) => {
      if (!shared.scripted.delete(`${hook.sessionKey} ${toolCallId}`)) return;
      record(hook, { builtin: { failed: error !== undefined, ms: Math.max(0, Math.round(durationMs)) } });
    },
    { matcher: ["browser"] },
  );
  api.registerAgentToolResultMiddleware(
    ({ toolName, toolCallId, args, result }, hook) => {
      const take = (id: unknown) => shared.scripts.delete(`${hook.sessionKey} ${id}`);
      if (![take(plainId(toolCallId)), toolName === "wait" && take(args.runId)].includes(true)) return;
      // A script that outlasts its call goes on in a `wait`, which is another turn.
      const { status, runId } = (result.details ?? {}) as { status?: string; runId?: string };
      if (status === "waiting") shared.scripts.set(`${hook.sessionKey} ${runId}`, true);
      record(hook, { script: { args, texts: result.content.flatMap((block) => (block.type === "text" ? [block.text] : [])) } });
    },
    { runtimes: ["openclaw"] },
  );
}
