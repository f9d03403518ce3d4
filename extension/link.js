// The socket to the relay: pairing, keeping the token, and reconnecting.

import { join, readCode } from "./handshake.js";

/** @import { Credential, FromRelay, Problem, View } from "./types.js" */

const RETRY_MS = 1000;
/** The relay speaks every 15 s. */
const SILENCE_MS = 60_000;
const HANDSHAKE_MS = 20_000;

/** A WebSocket whose messages are awaited one by one. */
class Socket {
  #socket;
  #messages;

  /** @param {number} port */
  constructor(port) {
    const socket = new WebSocket(`ws://127.0.0.1:${String(port)}/extension`);
    /** @type {ReadableStream<string>} */
    const stream = new ReadableStream({
      start(controller) {
        socket.onmessage = (event) => {
          controller.enqueue(String(event.data));
        };
        socket.onclose = () => {
          controller.close();
        };
      },
    });
    this.#socket = socket;
    this.#messages = stream.getReader();
  }

  /**
   * @param {number} patience in milliseconds
   * @returns {Promise<FromRelay | string | null>} null once the socket has closed
   */
  async receive(patience) {
    const timer = setTimeout(this.close, patience);
    const { value } = await this.#messages.read();
    clearTimeout(timer);
    try {
      /** @type {unknown} */
      const message = JSON.parse(value ?? "null");
      return /** @type {FromRelay | string | null} */ (message);
    } catch {
      return null;
    }
  }

  /** @param {unknown} message */
  send = (message) => {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  };

  close = () => {
    this.#socket.close();
  };
}

export class Link {
  /** @type {Problem | null} */
  problem = null;
  /** @type {Socket | null} */
  #socket = null;
  #isConnecting = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;
  #owner;

  /**
   * @param {object} owner
   * @param {(message: FromRelay, reply: (message: unknown) => void) => void} owner.onMessage
   * @param {(isConnected: boolean) => void} owner.onChange
   * @param {() => boolean} owner.isWanted whether to retry every second, and not just when woken
   */
  constructor(owner) {
    this.#owner = owner;
  }

  /** @returns {Promise<View["state"]>} */
  async state() {
    if (this.#socket) return "connected";
    const isRefused = ["expired", "revoked", "invalid"].includes(this.problem ?? "");
    return (await storedCredential()) && !isRefused ? "disconnected" : "unpaired";
  }

  /** @param {unknown} message */
  send(message) {
    this.#socket?.send(message);
  }

  /** @param {string} code */
  async pair(code) {
    const credential = readCode(code);
    this.problem = credential ? await this.#open(credential) : "malformed";
  }

  /** Connects, if paired and not connected. */
  async connect() {
    if (this.#socket || this.#isConnecting) return;
    this.#isConnecting = true;
    const credential = await storedCredential();
    if (credential) {
      // A refusal proves nothing about who sent it, so the token is kept.
      const problem = await this.#open(credential);
      this.problem = problem === "unreachable" ? null : problem;
      if (problem === "unreachable") this.#retrySoon();
    }
    this.#isConnecting = false;
    if (this.problem) this.#owner.onChange(false);
  }

  #retrySoon() {
    clearTimeout(this.#retry);
    if (this.#owner.isWanted()) this.#retry = setTimeout(() => void this.connect(), RETRY_MS);
  }

  /** @param {Credential} credential */
  async #open(credential) {
    const socket = new Socket(credential.port);
    const problem = await join(credential, () => socket.receive(HANDSHAKE_MS), socket.send);
    if (problem) socket.close();
    else void this.#listen(socket, credential.port);
    return problem;
  }

  /**
   * @param {Socket} socket
   * @param {number} port
   */
  async #listen(socket, port) {
    this.#end();
    this.#socket = socket;
    this.#owner.onChange(true);
    for (let message; (message = await socket.receive(SILENCE_MS)) && this.#socket === socket; ) {
      if (message === "ping") {
        socket.send("pong");
      } else if (message === "revoked" || message === "replaced") {
        this.problem = message;
        if (message === "revoked") await chrome.storage.local.remove("credential");
        break;
      } else if (typeof message !== "string") {
        if (message.token) await chrome.storage.local.set({ version: 1, credential: { port, token: message.token } });
        else this.#owner.onMessage(message, socket.send);
      }
    }
    if (this.#socket !== socket) return;
    this.#end();
    if (!this.problem) this.#retrySoon();
  }

  #end() {
    if (!this.#socket) return;
    this.#socket.close();
    this.#socket = null;
    this.#owner.onChange(false);
  }
}

async function storedCredential() {
  /** @type {{ credential?: Credential }} */
  const { credential } = await chrome.storage.local.get("credential");
  return credential;
}
