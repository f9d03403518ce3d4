// What eref asks of the gateway while a call runs.

import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";

import type { Serve } from "./bridge.ts";
import { devToolsUrl, request, type Status } from "./browser.ts";
import type { Run } from "./context.ts";
import { checkUpload, share, uploadRoots } from "./files.ts";

const APPROVAL_MS = 120_000;

interface Approval {
  id?: string;
  /** `null` at once if there is nobody to ask. */
  decision?: string | null;
}

export interface Caller {
  run: Run;
  toolName: string;
  toolCallId?: string;
  signal?: AbortSignal;
  /** Called before a person is asked for approval. */
  onQuestion?: () => void;
}

export function servicesFor(caller: Caller, config: OpenClawConfig, stateDir: string): Serve {
  const { run, toolName, toolCallId, signal, onQuestion } = caller;
  // The SDK's modules are imported on first use: they are large, and most gateway commands never need them.
  const services: Record<string, (params: never) => Promise<unknown>> = {
    browser: (params) => request(params, signal),
    devToolsUrl: (status: Status) => devToolsUrl(status, config, stateDir),
    uploadRoots: () => uploadRoots(stateDir),
    checkUpload,
    share,

    async checkHost({ host, policy }: { host: string; policy: object }) {
      const { resolvePinnedHostnameWithPolicy } = await import("openclaw/plugin-sdk/ssrf-runtime");
      await resolvePinnedHostnameWithPolicy(host, { policy });
    },

    /** True or false when a person was asked; null when there is nobody to ask. */
    async approve({ title, description }: { title: string; description: string }) {
      onQuestion?.();
      const { callGatewayTool } = await import("openclaw/plugin-sdk/agent-harness-runtime");
      const ask = (method: string, params: object): Promise<Approval | undefined> =>
        callGatewayTool(`plugin.approval.${method}`, { timeoutMs: APPROVAL_MS + 10_000 }, params, { expectFinal: false, signal });
      const { channel, to, accountId, threadId } = run.deliveryContext ?? {};
      const opened = await ask("request", {
        pluginId: "eref",
        title,
        description,
        allowedDecisions: ["allow-once", "deny"],
        toolName,
        toolCallId,
        agentId: run.agentId,
        sessionKey: run.sessionKey,
        turnSourceChannel: channel,
        turnSourceTo: to,
        turnSourceAccountId: accountId,
        turnSourceThreadId: threadId,
        timeoutMs: APPROVAL_MS,
        twoPhase: true,
      });
      if (!opened?.id || opened.decision === null) return null;
      const answer = opened.decision ? opened : await ask("waitDecision", { id: opened.id });
      return answer?.id === opened.id && answer.decision === "allow-once";
    },
  };
  return async (name, params) => {
    const service = services[name];
    if (!service) throw new Error(`the plugin has no service "${name}"; run \`eref openclaw install\` again`);
    return service(params as never);
  };
}
