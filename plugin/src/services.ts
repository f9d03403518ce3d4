// What eref asks of the gateway while a call runs.

import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";

import type { Serve } from "./bridge.ts";
import { devToolsUrl, request, type Status } from "./browser.ts";
import { type Run, secretOf } from "./context.ts";
import { checkUpload, share, uploadRoots } from "./files.ts";
import { publish } from "./handover.ts";

const APPROVAL_MS = 120_000;

export interface Caller {
  run: Run;
  toolName: string;
  toolCallId?: string;
  signal?: AbortSignal;
  /** Called before a person is asked for approval. */
  onQuestion?: () => void;
  /** Called with how far a long job has come. */
  onProgress?: (text: string) => void;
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
    progress: async (text: string) => caller.onProgress?.(text),
    secret: async (name: string) => secretOf(name, config),
    publish: async (port: number) => publish(port, config),

    async checkHost({ host, policy }: { host: string; policy: object }) {
      const { resolvePinnedHostnameWithPolicy } = await import("openclaw/plugin-sdk/ssrf-runtime");
      await resolvePinnedHostnameWithPolicy(host, { policy });
    },

    /** True or false when a person was asked; null when there is nobody to ask. */
    async approve({ title, description }: { title: string; description: string }) {
      onQuestion?.();
      const { callGatewayFromCli } = await import("openclaw/plugin-sdk/gateway-runtime");
      const { channel, to, accountId, threadId } = run.deliveryContext ?? {};
      // A hook can ask only before a call, and which element a step will meet is known only within it.
      const question = {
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
      };
      const client = { clientName: "gateway-client", mode: "backend", progress: false, signal } as const;
      const [patience, start] = [{ timeout: String(APPROVAL_MS + 10_000) }, Date.now()];
      const { decision } = await callGatewayFromCli("plugin.approval.request", patience, question, { ...client, scopes: ["operator.approvals"] });
      // With nobody to ask there is no decision either, but at once.
      return !decision && Date.now() - start < APPROVAL_MS ? null : decision === "allow-once";
    },
  };
  return async (name, params) => {
    const service = services[name];
    if (!service) throw new Error(`the plugin has no service "${name}"; run \`eref openclaw install\` again`);
    return service(params as never);
  };
}
