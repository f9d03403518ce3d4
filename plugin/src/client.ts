// Calls into eref on behalf of a run.

import { execFileSync } from "node:child_process";

import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";

import { describe, type Run, settingsOf } from "./context.ts";
import { cannotRun, findProgram } from "./program.ts";
import { type Caller, servicesFor } from "./services.ts";
import { type Memory, type Offer, shared } from "./shared.ts";

const OFFER_TIMEOUT_MS = 10_000;

export class Client {
  readonly #api: OpenClawPluginApi;

  constructor(api: OpenClawPluginApi) {
    this.#api = api;
  }

  /** The tools that a run gets. The gateway asks synchronously, so this cannot use the bridge. */
  offer(run: Run): Offer["tools"] {
    const config = this.#config(run);
    const { version: pluginVersion, runtime } = this.#api;
    const input = JSON.stringify({ context: this.#describe(run, config), pluginVersion, gatewayVersion: runtime.version });
    let offer = shared.offers.get(input);
    if (!offer) {
      const program = findProgram(settingsOf(config));
      try {
        const options = { input, env: program.env, encoding: "utf8", timeout: OFFER_TIMEOUT_MS } as const;
        offer = JSON.parse(execFileSync(program.binary, ["openclaw", "offer"], options)) as Offer;
        shared.offers.set(input, offer);
        shared.guarded.set(run.sessionKey ?? "", offer.guarded ?? "nothing");
      } catch (cause) {
        offer = { tools: {}, warning: cannotRun(program, cause) };
      }
    }
    if (offer.warning) this.warn(offer.warning);
    return offer.tools;
  }

  async call<T>(caller: Caller, call: object | string): Promise<T> {
    const config = this.#config(caller.run);
    const session = caller.run.sessionKey ?? "";
    const { memory, outcome } = await shared.bridge.call<{ memory: Memory; outcome: T }>(
      findProgram(settingsOf(config)),
      { call, context: this.#describe(caller.run, config), memory: shared.memories.get(session) },
      servicesFor(caller, config, this.#api.runtime.state.resolveStateDir()),
      caller.signal,
    );
    shared.memories.set(session, memory);
    return outcome;
  }

  /** Logs each distinct warning once. */
  warn(message: string): void {
    if (!shared.logged.has(message)) this.#api.logger.warn(`eref: ${message}`);
    shared.logged.add(message);
  }

  #describe(run: Run, config: OpenClawConfig): object {
    return { ...describe(run, config), inheritedDeny: this.#inheritedDeny(run) };
  }

  /** The tools that were denied to the session that spawned this one. Nothing if the gateway does not tell. */
  #inheritedDeny({ agentId, sessionKey }: Run): string[] | undefined {
    if (agentId === undefined || sessionKey === undefined) return undefined;
    const entry = this.#api.runtime.agent.session.getSessionEntry({ agentId, sessionKey });
    return entry && (entry.inheritedToolDeny ?? []);
  }

  #config(run: Run): OpenClawConfig {
    return run.getRuntimeConfig?.() ?? (this.#api.runtime.config.current() as OpenClawConfig);
  }
}
