// The plugin's two tools: `eref` for the model, and `eref_script` for the scripts of Code Mode and cron.

import type { AnyAgentTool, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

import type { Client } from "./client.ts";
import type { Run } from "./context.ts";
import { messageOf } from "./program.ts";
import { noteIfScripted } from "./scripts.ts";
import { shared } from "./shared.ts";

type ToolResult = Awaited<ReturnType<AnyAgentTool["execute"]>>;
type OnUpdate = Parameters<AnyAgentTool["execute"]>[3];

/** A chat channel edits a message for each update. */
const PROGRESS_MS = 1000;

/** Passes a job's count of rows on. It holds nothing of the page, so a channel may show it. */
function reporter(onUpdate: OnUpdate): (text: string) => void {
  let last = Date.now();
  return (text) => {
    if (Date.now() - last < PROGRESS_MS) return;
    last = Date.now();
    onUpdate?.({ content: [], details: undefined, progress: { text, visibility: "channel", privacy: "public", id: "eref:rows" } });
  };
}

function toolFor(name: string, run: Run, client: Client): AnyAgentTool | null {
  shared.runs.set(`${run.sessionKey} ${run.sessionId}`, run);
  const definition = client.offer(run)[name];
  if (!definition) return null;
  let calls = 0;
  return {
    ...definition,
    name,
    label: name,
    resultContentSource: "network",
    prepareArguments(params) {
      const { command } = (params ?? {}) as { command?: unknown };
      return Array.isArray(command) ? { command: JSON.stringify(command) } : params;
    },
    async execute(toolCallId, params, signal, onUpdate) {
      const caller = { run, toolName: name, toolCallId, signal, onProgress: reporter(onUpdate) };
      const tool = { name, params, firstOfRun: calls++ === 0, inScript: noteIfScripted(run.sessionKey, toolCallId) };
      const outcome = await client.call<ToolResult | { thrown: string }>(caller, { tool });
      if ("thrown" in outcome) throw new Error(outcome.thrown);
      return outcome;
    },
  };
}

function forModel(tool: AnyAgentTool): AnyAgentTool {
  return {
    ...tool,
    // Tool Search would wrap each reply in JSON, and turn screenshots into text.
    catalogMode: "direct-only",
    // The gateway would replace a thrown error with a generic one.
    execute: (...args) => tool.execute(...args).catch((cause) => ({ content: [{ type: "text", text: messageOf(cause) }], details: { ok: false } })),
  };
}

export function registerTools(api: OpenClawPluginApi, client: Client): void {
  const direct = (run: Run) => {
    const tool = toolFor("eref", run, client);
    return tool && forModel(tool);
  };
  api.registerTool(direct, { name: "eref" });
  api.registerTool((run) => toolFor("eref_script", run, client), { name: "eref_script" });
}
