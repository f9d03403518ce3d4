// The messages between the worker and the relay (remote/src/relay/wire.rs), and the popup.

export type Params = Record<string, unknown>;

export type Call =
  | { kind: "attach" | "detach" }
  | { kind: "open"; url: string }
  | { kind: "close"; tab: number }
  | { kind: "command"; tab: number; session: string | null; method: string; params: Params | null };

export interface Activity {
  actions: { time: number; text: string; ok: boolean }[];
  approvals: { id: string; text: string }[];
}

export type Refusal = "code" | "expired" | "revoked" | "invalid";

/** Each message has one of these keys. */
export interface FromRelay {
  protocol?: number;
  nonce?: string;
  welcome?: { proof: string };
  refused?: Refusal;
  token?: string;
  call?: { id: number; call: Call };
  activity?: Activity;
}

export type Credential = { port: number; code: string } | { port: number; token: string };

/** Each of these names a message in _locales. */
export type Problem = Refusal | "malformed" | "unreachable" | "impostor" | "version" | "replaced";

export interface Tab {
  id: number;
  title: string;
  url: string;
}

/** All that the popup shows. */
export interface View extends Activity {
  state: "connected" | "disconnected" | "unpaired";
  problem: Problem | null;
  shared: Tab[];
  others: Tab[];
}

export type Wish =
  | { kind: "pair"; code: string }
  | { kind: "share" | "unshare"; tab: number }
  | { kind: "answer"; approval: string; allow: boolean }
  | { kind: "stop" };
