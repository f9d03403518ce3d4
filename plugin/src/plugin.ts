// Registers eref with the gateway. Every decision is the eref executable's.

import { spawnSync } from "node:child_process";

import { definePluginEntry, type OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

import { watchBuiltinTool } from "./builtin.ts";
import { Client } from "./client.ts";
import { serveHandovers } from "./handover.ts";
import { cannotRun, findProgram } from "./program.ts";
import { measureScripts } from "./scripts.ts";
import { shared } from "./shared.ts";
import { registerTools } from "./tools.ts";

/** The gateway closes the tabs of its own tool at each of these events. */
function closeTabsAfterRuns(api: OpenClawPluginApi, client: Client): void {
  const end = async (sessionKey?: string) => {
    if (sessionKey === undefined || !shared.memories.has(sessionKey)) return;
    await client.call({ run: { sessionKey }, toolName: "eref" }, "end");
    shared.memories.delete(sessionKey);
  };
  api.on("session_end", ({ sessionKey, reason }) => (reason === "compaction" ? undefined : end(sessionKey)));
  api.on("subagent_ended", ({ targetSessionKey }) => end(targetSessionKey));
  api.on("cron_changed", async ({ action, jobId, sessionKey }) => {
    if (action !== "finished") return;
    // A job that runs in a lasting session leaves that session's tabs open.
    if (sessionKey?.includes(":run:")) await end(sessionKey);
    // A script runs in a session that the event does not name.
    await end([...shared.memories.keys()].find((key) => key.endsWith(`:cron:${jobId}:trigger`)));
  });
}

function registerStats(api: OpenClawPluginApi): void {
  const description = "Compare eref with the built-in browser tool";
  api.registerCli(
    ({ program: cli }) => {
      const stats = cli.command("eref").description(description).command("stats");
      stats.description("Compare the bill, turns, errors and time between the modes");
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
    registerTools(api, client);
    watchBuiltinTool(api, client);
    measureScripts(api, client);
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
