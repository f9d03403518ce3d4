// The extension's side of remote/src/pairing/handshake.rs. Both ends prove that they know the
// code, or the token's signature, without sending it.

/** @import { Credential, FromRelay, Problem } from "./types.js" */

const PROTOCOL = 1;
const encoder = new TextEncoder();

/**
 * Reads a code as people copy it.
 * @param {string} text
 * @returns {Credential | null}
 */
export function readCode(text) {
  const [, digits, rest] = /^(\d{1,5})-(.*)$/.exec(text.normalize("NFKC").trim().toUpperCase()) ?? [];
  const code = (rest ?? "").replace(/[- ]/g, "").replace(/O/g, "0").replace(/[IL]/g, "1");
  const port = Number(digits);
  return port < 65536 && /^[0-9A-Z]{16}$/.test(code) ? { port, code } : null;
}

/**
 * @param {Credential} credential
 * @param {() => Promise<FromRelay | string | null>} receive gives null once the socket has closed
 * @param {(message: unknown) => void} send
 * @returns {Promise<Problem | null>}
 */
export async function join(credential, receive, send) {
  const challenge = await receive();
  if (!challenge || typeof challenge === "string") return "unreachable";
  if (challenge.protocol !== PROTOCOL) return "version";

  const parts = "token" in credential ? credential.token.split(".") : [credential.code];
  const secret = encoder.encode(parts.pop());
  const key = await crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const nonce = crypto.randomUUID();
  /** @param {string} role */
  const prove = async (role) => {
    const transcript = encoder.encode(`eref ${role} ${challenge.nonce ?? ""} ${nonce}`);
    return btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.sign("HMAC", key, transcript))));
  };
  send({ nonce, proof: await prove("device"), name: deviceName(), token: parts.join(".") || null });

  const verdict = await receive();
  if (!verdict || typeof verdict === "string") return "unreachable";
  return verdict.refused ?? (verdict.welcome?.proof === (await prove("server")) ? null : "impostor");
}

function deviceName() {
  const system = /Windows|Mac|CrOS|Linux/.exec(navigator.userAgent)?.[0] ?? "another system";
  return `${navigator.userAgent.includes("Edg/") ? "Edge" : "Chrome"} on ${system}`;
}
