// What eref asks of the gateway while a call runs.

import { join } from "node:path";

import type { Serve } from "./bridge.ts";
import type { Run } from "./context.ts";

export interface Caller {
  run: Run;
  toolName: string;
  toolCallId?: string;
  stateDir: string;
  signal?: AbortSignal;
  /** Called before a person is asked for approval. */
  onQuestion?: () => void;
}

// Loaded on first use: they are large, and most gateway commands never need them.
const harness = () => import("openclaw/plugin-sdk/agent-harness-runtime");
const security = () => import("openclaw/plugin-sdk/security-runtime");
const network = () => import("openclaw/plugin-sdk/ssrf-runtime");

/** Lets the gateway's own timeout, which has the better message, come first. */
const GRACE_MS = 10_000;

export function servicesFor({ run, toolName, toolCallId, stateDir, signal, onQuestion }: Caller): Serve {
  const services: Record<string, (params: never) => Promise<unknown>> = {
    async browser({ timeoutMs, ...request }: { timeoutMs: number }) {
      const { callGatewayTool } = await harness();
      return callGatewayTool(
        "browser.request",
        { timeoutMs: timeoutMs + GRACE_MS },
        { ...request, target: "host" },
        { scopes: ["operator.admin"], signal },
      );
    },

    async checkHost({ host, policy }: { host: string; policy: object }) {
      await (await network()).resolvePinnedHostnameWithPolicy(host, { policy });
    },

    async uploadRoots() {
      const { resolvePreferredOpenClawTmpDir } = await security();
      return { uploads: join(resolvePreferredOpenClawTmpDir(), "uploads"), inbound: join(stateDir, "media", "inbound") };
    },

    async checkUpload({ root, path }: { root: string; path: string }) {
      const { resolveStrictExistingPathsWithinRoot } = await security();
      const found = await resolveStrictExistingPathsWithinRoot({ rootDir: root, requestedPaths: [path], scopeLabel: root });
      if (!found.ok) throw new Error(found.error);
      return found.paths[0];
    },

    async wrap({ text, notice }: { text: string; notice: boolean }) {
      return (await security()).wrapExternalContent(text, { source: "browser", includeWarning: notice });
    },

    /** True or false when a person was asked; null when there is nobody to ask. */
    async approve({ title, description }: { title: string; description: string }) {
      onQuestion?.();
      const { requestDeferredPluginToolApproval } = await harness();
      let decision: string | undefined;
      const outcome = await requestDeferredPluginToolApproval({
        deferredApproval: {
          approval: {
            pluginId: "eref",
            title,
            description,
            allowedDecisions: ["allow-once", "deny"],
            onResolution: (resolution) => void (decision = resolution),
          },
          toolName,
          toolCallId,
          baseParams: {},
          ctx: {
            agentId: run.agentId,
            sessionKey: run.sessionKey,
            turnSourceChannel: run.deliveryContext?.channel,
            turnSourceTo: run.deliveryContext?.to,
            turnSourceAccountId: run.deliveryContext?.accountId,
            turnSourceThreadId: run.deliveryContext?.threadId,
          },
        },
        signal,
      });
      return decision === "cancelled" ? null : !outcome.blocked;
    },
  };
  return async (name, params) => {
    const service = services[name];
    if (!service) throw new Error(`the plugin has no service "${name}"; run \`eref openclaw install\` again`);
    return service(params as never);
  };
}
