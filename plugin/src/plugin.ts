// Registers eref with the gateway. Every decision is the eref executable's.

import { spawnSync } from "node:child_process";

import { type AnyAgentTool, definePluginEntry, type OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

import { watchBuiltinTool } from "./builtin.ts";
import { Client } from "./client.ts";
import type { Run } from "./context.ts";
import { serveHandovers } from "./handover.ts";
import { cannotRun, findProgram, messageOf } from "./program.ts";
import { shared } from "./shared.ts";

type ToolResult = Awaited<ReturnType<AnyAgentTool["execute"]>>;

function toolFor(run: Run, client: Client): AnyAgentTool | null {
  shared.runs.set(`${run.sessionKey} ${run.sessionId}`, run);
  const tool = client.offer(run);
  if (!tool) return null;
  let calls = 0;
  return {
    ...tool,
    name: "eref",
    label: "eref",
    // Tool Search would wrap each reply in JSON, and turn screenshots into text.
    catalogMode: "direct-only",
    resultContentSource: "network",
    prepareArguments(params) {
      const { command } = (params ?? {}) as { command?: unknown };
      return Array.isArray(command) ? { command: JSON.stringify(command) } : params;
    },
    async execute(toolCallId, params, signal) {
      try {
        const call = { tool: { params, firstOfRun: calls++ === 0 } };
        return await client.call<ToolResult>({ run, toolName: "eref", toolCallId, signal }, call);
      } catch (cause) {
        // The gateway would replace a thrown error with a generic one.
        return { content: [{ type: "text", text: messageOf(cause) }], details: { ok: false } };
      }
    },
  };
}

/** The gateway closes the tabs of its own tool at each of these events. */
function closeTabsAfterRuns(api: OpenClawPluginApi, client: Client): void {
  const end = async (sessionKey?: string) => {
    if (sessionKey === undefined || !shared.memories.has(sessionKey)) return;
    await client.call({ run: { sessionKey }, toolName: "eref" }, "end");
    shared.memories.delete(sessionKey);
  };
  api.on("session_end", ({ sessionKey, reason }) => (reason === "compaction" ? undefined : end(sessionKey)));
  api.on("subagent_ended", ({ targetSessionKey }) => end(targetSessionKey));
  // A job that runs in a lasting session leaves that session's tabs open.
  api.on("cron_changed", ({ action, sessionKey }) => (action === "finished" && sessionKey?.includes(":run:") ? end(sessionKey) : undefined));
}

function registerStats(api: OpenClawPluginApi): void {
  const description = "Compare eref with the built-in browser tool";
  api.registerCli(
    ({ program: cli }) => {
      const stats = cli.command("eref").description(description).command("stats");
      stats.description("Compare tokens, calls, errors and time between the modes");
      stats.helpOption(false).allowUnknownOption().argument("[flags...]", "the flags of `eref stats`");
      stats.action((flags: string[]) => {
        const program = findProgram(api.pluginConfig);
        const { status, error } = spawnSync(program.binary, ["stats", ...flags], { env: program.env, stdio: "inherit" });
        if (error) console.error(cannotRun(program, error));
        process.exitCode = status ?? 1;
      });
    },
    { descriptors: [{ name: "eref", description, hasSubcommands: true }] },
  );
}

export default definePluginEntry({
  id: "eref",
  name: "eref",
  description: "Compact page snapshots and safe element refs for the gateway's browser",
  register(api) {
    const client = new Client(api);
    api.registerTool((run) => toolFor(run, client), { name: "eref" });
    watchBuiltinTool(api, client);
    serveHandovers(api);
    registerStats(api);

    closeTabsAfterRuns(api, client);
    api.registerService({
      id: "eref",
      // Reports a missing executable or an untested gateway now, rather than in somebody's turn.
      start: () => void client.offer({}),
      async stop() {
        shared.bridge.stop();
        const tunnels = [...shared.tunnels.values()];
        shared.tunnels.clear();
        for (const tunnel of await Promise.all(tunnels)) tunnel.close();
      },
    });
  },
});
