// Shows eref each call of the built-in `browser` tool and its result.

import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

import type { Client } from "./client.ts";
import { runOf } from "./context.ts";
import { messageOf } from "./program.ts";
import { noteIfScripted, outerId, plainId } from "./scripts.ts";
import { type Guarded, shared } from "./shared.ts";

interface Verdict {
  block: string | null;
  params: Record<string, unknown> | null;
  takenOver: boolean;
  mayReplace: boolean;
  guarded: Guarded;
}

type Content = ({ type: "text"; text: string } | { type: "image"; mimeType: string; data: string })[];

/** The most that the gateway grants a hook. An action may wait that long for a person's approval. */
const HOOK_TIMEOUT_MS = 600_000;
/** How long a call that does not depend on eref waits for it. */
const PATIENCE_MS = 30_000;
/** After every other plugin, so that eref sees the final arguments of a call that none has blocked. */
const LAST = -1_000_000;

const REF_KEYS = new Set(["ref", "startRef", "endRef", "inputRef"]);
const GATEWAY_REF = /^(ref=\w+|@?(f\d+e|ax)?\d+)$/;
const NUMBERED_REF = /^@?e\d+$/;

/** Whether a call may hold one of eref's refs. It decides what happens when eref cannot be asked. */
function mayCarryErefRef(value: unknown, numbered: boolean): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(([key, inner]) => {
    if (!REF_KEYS.has(key) || typeof inner !== "string") return mayCarryErefRef(inner, numbered);
    return numbered && (NUMBERED_REF.test(inner.trim()) || !GATEWAY_REF.test(inner.trim()));
  });
}

const READS = new Set(["doctor", "status", "profiles", "tabs", "snapshot", "text", "console", "requests", "errors"]);

/** Whether eref's policy, as last heard, could refuse a call. Such a call does not run unless eref has admitted it. */
function mayBreakRule({ action, labels }: Record<string, unknown>, guarded: Guarded = "nothing"): boolean {
  return guarded === "everything" || (guarded === "changes" && (!READS.has(String(action)) || labels === true));
}

export function watchBuiltinTool(api: OpenClawPluginApi, client: Client): void {
  api.on(
    "before_tool_call",
    async ({ toolName, params, toolCallId }, hook) => {
      const id = outerId(toolCallId);
      const key = `${hook.sessionKey} ${id}`;
      if (toolName === "tool_call") return void shared.searched.set(key, true);

      const run = runOf(hook);
      const session = run.sessionKey ?? "";
      const carriesRef = mayCarryErefRef(params, shared.memories.get(session)?.numbered ?? false);
      let dependsOnEref = carriesRef || mayBreakRule(params, shared.guarded.get(session));
      // A call from code mode answers to a script, and no middleware sees its result.
      const inScript = !shared.searched.delete(key) && noteIfScripted(hook.sessionKey, toolCallId);
      const inTurn = hook.runId !== undefined && !inScript;
      const patience = new AbortController();
      const timer = setTimeout(() => dependsOnEref || patience.abort(), PATIENCE_MS);
      const signal = AbortSignal.any([patience.signal, hook.abortSignal ?? patience.signal]);
      // Once a person has been asked, the call may go on only with their yes.
      const onQuestion = () => (dependsOnEref = true);
      try {
        const caller = { run, toolName, toolCallId, signal, onQuestion };
        const verdict = await client.call<Verdict>(caller, { before: { id, params, inTurn, inScript } });
        shared.guarded.set(session, verdict.guarded);
        if (inTurn) shared.awaited.set(key, { takenOver: verdict.takenOver, mayReplace: verdict.mayReplace });
        if (inScript && !verdict.block) shared.scripted.set(`${hook.sessionKey} ${toolCallId}`, true);
        return verdict.block ? { block: true, blockReason: verdict.block } : { params: verdict.params ?? undefined };
      } catch (cause) {
        client.warn(messageOf(cause));
        if (!dependsOnEref) return;
        const advice = carriesRef
          ? "A plain ref may be eref's; write the browser tool's own as ref=e5."
          : "The call was not run, as eref's policy could not be checked.";
        return { block: true, blockReason: `${messageOf(cause)} ${advice}` };
      } finally {
        clearTimeout(timer);
      }
    },
    { matcher: ["browser", "tool_call"], priority: LAST, timeoutMs: HOOK_TIMEOUT_MS },
  );

  api.registerAgentToolResultMiddleware(
    async ({ toolName, toolCallId, args, result, isError }, hook) => {
      const id = plainId(toolCallId);
      const key = `${hook.sessionKey} ${id}`;
      const awaited = shared.awaited.get(key);
      shared.awaited.delete(key);
      const describesBrowser = toolName === "tool_describe" && /(^|:)browser$/.test(String(args.id));
      if (!awaited && !describesBrowser) return;

      const texts = result.content.flatMap((block) => (block.type === "text" ? [block.text] : []));
      const signal = AbortSignal.timeout(awaited?.takenOver ? HOOK_TIMEOUT_MS : PATIENCE_MS);
      const after = { id, toolName, args, texts, details: result.details, isError };
      const outcome = client.call<Content | null>({ run: runOf(hook), toolName: "browser", toolCallId, signal }, { after });
      // Measuring must not slow the turn.
      if (!awaited?.mayReplace) return void outcome.catch((cause) => client.warn(messageOf(cause)));
      try {
        const content = await outcome;
        // The other details are those of the snapshot or stand-in that was replaced.
        const { browserTab } = (result.details ?? {}) as { browserTab?: object };
        return content ? { result: { content, details: browserTab ? { browserTab } : {} } } : undefined;
      } catch (cause) {
        client.warn(messageOf(cause));
        // The result of a call that eref took over is only that of its stand-in.
        if (!awaited.takenOver) return;
        return { result: { content: [{ type: "text", text: messageOf(cause) }], details: { status: "error" } } };
      }
    },
    { runtimes: ["openclaw"] },
  );
}
