// The facts about a run that eref decides by. Secrets in the gateway's configuration stay here.

import { hash } from "node:crypto";

import type { OpenClawConfig, OpenClawPluginToolContext } from "openclaw/plugin-sdk/plugin-entry";

import { shared } from "./shared.ts";

export type Run = Partial<OpenClawPluginToolContext>;

interface ToolRule {
  path: string[];
  profile?: string;
  allow?: unknown[];
  alsoAllow?: unknown[];
  deny?: unknown[];
}

const rulesByConfig = new WeakMap<object, ToolRule[]>();

/** Every tool profile, allow list and deny list in `value`, with the keys that lead to it. */
function findRules(value: unknown, path: string[]): ToolRule[] {
  if (typeof value !== "object" || value === null) return [];
  const record = value as Record<string, unknown>;
  const list = (key: string) => (Array.isArray(record[key]) ? (record[key] as unknown[]) : undefined);
  const profile = path.includes("tools") && typeof record.profile === "string" ? record.profile : undefined;
  const rule = { profile, allow: list("allow"), alsoAllow: list("alsoAllow"), deny: list("deny") };
  const inner = Object.entries(record).flatMap(([key, child]) => findRules(child, [...path, key]));
  return Object.values(rule).some(Boolean) ? [{ path, ...rule }, ...inner] : inner;
}

function toolRules(config: OpenClawConfig): ToolRule[] {
  const { tools, agents, channels, gateway } = config;
  const rules = rulesByConfig.get(config) ?? findRules({ tools, agents, channels, gateway }, []);
  rulesByConfig.set(config, rules);
  return rules;
}

export function settingsOf(config: OpenClawConfig): Record<string, unknown> {
  return config.plugins?.entries?.eref?.config ?? {};
}

/** The gateway has put each secret's value in place of its reference, unless that failed. */
export function secretOf(name: string, config: OpenClawConfig): string | undefined {
  const value = (settingsOf(config).secrets as Record<string, unknown> | undefined)?.[name];
  return typeof value === "string" ? value : undefined;
}

/** A hook is told less about its run than the tool factory was. */
export function runOf({ agentId, sessionKey, sessionId }: Run): Run {
  return shared.runs.get(`${sessionKey} ${sessionId}`) ?? { agentId, sessionKey, sessionId };
}

export function describe(run: Run, config: OpenClawConfig) {
  const { browser = {} } = config;
  return {
    settings: { ...settingsOf(config), secrets: undefined },
    agent: run.agentId,
    agents: Object.keys(config.agents?.entries ?? {}),
    sessionKey: run.sessionKey,
    sessionId: run.sessionId,
    complete: run.getRuntimeConfig !== undefined,
    channel: run.messageChannel,
    sender: run.requesterSenderId,
    provider: run.activeModel?.provider,
    model: run.activeModel?.modelId,
    sandboxed: run.sandboxed,
    allowHostControl: run.browser?.allowHostControl,
    hasSandboxBrowser: Boolean(run.browser?.sandboxBridgeUrl),
    binding: run.toolBindings && Object.hasOwn(run.toolBindings, "browser") ? (run.toolBindings.browser ?? {}) : undefined,
    toolRules: toolRules(config),
    browser: {
      enabled: browser.enabled !== false && config.plugins?.entries?.browser?.enabled !== false,
      revision: hash("sha256", JSON.stringify(browser)),
      defaultProfile: browser.defaultProfile,
      profiles: Object.fromEntries(Object.entries(browser.profiles ?? {}).map(([name, { driver }]) => [name, { driver }])),
      snapshotDefaults: browser.snapshotDefaults,
      evaluateEnabled: browser.evaluateEnabled,
      ssrfPolicy: browser.ssrfPolicy,
      switches: browser.extraArgs?.map((argument) => argument.split("=")[0]),
      node: config.gateway?.nodes?.browser?.mode === "off" ? undefined : config.gateway?.nodes?.browser?.node,
    },
  };
}
