// The gateway's browser: requests to it, and its DevTools address.

import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";

import { openTunnel } from "./relay.ts";
import { shared } from "./shared.ts";

const METHOD = "browser.request";
/** Lets the gateway's own timeout, which has the better message, come first. */
const GRACE_MS = 10_000;

interface Request {
  timeoutMs: number;
  /** The run is a subagent's, which has the `browser` tool but not the scope of this method. */
  borrowsScope: boolean;
}

export async function request({ timeoutMs, borrowsScope, ...rest }: Request, signal?: AbortSignal): Promise<unknown> {
  const [params, patience] = [{ ...rest, target: "host" }, timeoutMs + GRACE_MS];
  if (!borrowsScope) {
    const { callGatewayTool } = await import("openclaw/plugin-sdk/agent-harness-runtime");
    return callGatewayTool(METHOD, { timeoutMs: patience }, params, { scopes: ["operator.admin"], signal });
  }
  // eref has checked the subagent's denials, inherited ones too, so the plugin asks in its own name.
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
