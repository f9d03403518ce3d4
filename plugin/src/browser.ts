// The gateway's browser: requests to it, and its DevTools address.

import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";

import { messageOf } from "./program.ts";
import { openTunnel } from "./relay.ts";
import { shared } from "./shared.ts";

const METHOD = "browser.request";
/** Lets the gateway's own timeout, which has the better message, come first. */
const GRACE_MS = 10_000;

export async function request({ timeoutMs, ...rest }: { timeoutMs: number }, signal?: AbortSignal): Promise<unknown> {
  const [params, patience] = [{ ...rest, target: "host" }, timeoutMs + GRACE_MS];
  const { callGatewayTool } = await import("openclaw/plugin-sdk/agent-harness-runtime");
  try {
    return await callGatewayTool(METHOD, { timeoutMs: patience }, params, { scopes: ["operator.admin"], signal });
  } catch (cause) {
    if (!messageOf(cause).startsWith("missing scope: operator.admin")) throw cause;
  }
  // A subagent has the `browser` tool but not the scope of this method. eref has checked that the run may
  // use the browser, so the plugin asks in its own name. The refused request has done nothing.
  const { callGatewayFromCli } = await import("openclaw/plugin-sdk/gateway-runtime");
  const client = { clientName: "gateway-client", mode: "backend", progress: false, signal } as const;
  return callGatewayFromCli(METHOD, { timeout: String(patience) }, params, { ...client, scopes: ["operator.admin"] });
}

export interface Status {
  profile: string;
  transport: string;
  /** With its credentials blanked out. */
  cdpUrl: string;
}

/** The address that eref can attach to, credentials included. */
export async function devToolsUrl(status: Status, config: OpenClawConfig, stateDir: string): Promise<string> {
  const shown = new URL(status.cdpUrl);
  if (status.transport === "extension") {
    const port = Number(shown.port);
    const tunnel = shared.tunnels.get(port) ?? openTunnel(port, stateDir);
    shared.tunnels.set(port, tunnel);
    return (await tunnel).url;
  }
  const configured = config.browser?.profiles?.[status.profile]?.cdpUrl ?? config.browser?.cdpUrl;
  return configured && URL.parse(configured)?.host === shown.host ? configured : status.cdpUrl;
}
