// State for the whole gateway process, which evaluates each module of a plugin more than once.

import { Bridge } from "./bridge.ts";
import type { Run } from "./context.ts";
import type { Tunnel } from "./relay.ts";

/** A map that forgets its least recently written entries. */
class Recent<V> extends Map<string, V> {
  static readonly CAPACITY = 2000;

  override set(key: string, value: V): this {
    this.delete(key);
    if (this.size >= Recent.CAPACITY) this.delete(this.keys().next().value as string);
    return super.set(key, value);
  }
}

/** What a session must not lose when the child does. eref writes it and reads it back. */
export interface Memory {
  /** Whether the model has seen refs of eref's. */
  numbered: boolean;
}

/** Which calls of the built-in tool eref's policy could refuse. */
export type Guarded = "nothing" | "changes" | "everything";

export interface Offer {
  guarded?: Guarded;
  tools: Partial<Record<string, { description: string; parameters: object; outputSchema?: object }>>;
  warning: string | null;
}

function create() {
  return {
    bridge: new Bridge(),
    /** Hooks are told less about a run than the tool factory is, so the factory leaves it here. */
    runs: new Recent<Run>(),
    memories: new Recent<Memory>(),
    /** By session. */
    guarded: new Recent<Guarded>(),
    offers: new Recent<Offer>(),
    /** Calls of the built-in tool whose result eref awaits, and whether it has taken them over. */
    awaited: new Recent<{ takenOver: boolean; mayReplace: boolean }>(),
    /** Calls of `tool_call` that have yet to reach their tool. */
    searched: new Recent<true>(),
    /** Scripts that have used the browser, by the call that runs or resumes them. */
    scripts: new Recent<true>(),
    /** Their calls of the built-in tool that are under way. */
    scripted: new Recent<true>(),
    /** By the port of the extension relay that each leads to. */
    tunnels: new Map<number, Promise<Tunnel>>(),
    logged: new Set<string>(),
  };
}

const home = globalThis as Record<symbol, ReturnType<typeof create> | undefined>;

export const shared = (home[Symbol.for("eref.plugin.state")] ??= create());
