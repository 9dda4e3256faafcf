/** A WebSocket of JSON messages that reconnects by itself. */

import { backoff, reportOutage } from "./outages.js";

const QUIET_MS = 4_000;
const PROBE_MS = 4_000;

export class Socket {
  #url;
  #handlers;
  #failures = 0;
  #retry = 0;
  #quiet = 0;
  /** @type {WebSocket | undefined} */
  #socket;

  /**
   * @param {string} path
   * @param {{onOpen?: () => void, onMessages: (messages: any[]) => void}} handlers
   */
  constructor(path, handlers) {
    this.#url = location.origin.replace(/^http/, "ws") + path;
    this.#handlers = handlers;
    this.#connect();
    addEventListener("online", this.#connect);
    addEventListener("offline", this.#connect);
    document.addEventListener("visibilitychange", this.#wake);
  }

  /**
   * Says whether it went; nothing is queued while the connection is down.
   * @param {object} message
   */
  send(message) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(message));
    return true;
  }

  reconnect() {
    this.#connect();
  }

  close() {
    removeEventListener("online", this.#connect);
    removeEventListener("offline", this.#connect);
    document.removeEventListener("visibilitychange", this.#wake);
    this.#drop();
    reportOutage(this, false);
  }

  #drop() {
    clearTimeout(this.#retry);
    clearTimeout(this.#quiet);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
  }

  /** A phone that was locked may hold a socket that the server gave up long ago. */
  #wake = () => document.visibilityState === "visible" && this.#connect();

  /** A frozen server closes nothing, and a page can't send pings, so after a silence it asks over HTTP. */
  #listen() {
    const socket = this.#socket;
    clearTimeout(this.#quiet);
    const timer = setTimeout(async () => {
      const answered = await fetch("/api/health", { signal: AbortSignal.timeout(PROBE_MS) }).catch(
        () => null,
      );
      if (timer !== this.#quiet || !socket?.onmessage) return;
      if (answered?.ok && socket.readyState === WebSocket.OPEN) return this.#listen();
      reportOutage(this, true);
      this.#connect();
    }, QUIET_MS);
    this.#quiet = timer;
  }

  /** Also runs when the network changes, since a socket can take minutes to notice that it is dead. */
  #connect = () => {
    this.#drop();
    this.#socket = new WebSocket(this.#url);
    this.#listen();
    let turnedAway = false;
    this.#socket.onopen = () => {
      reportOutage(this, false);
      this.#handlers.onOpen?.();
    };
    this.#socket.onmessage = ({ data }) => {
      const messages = [JSON.parse(data)].flat();
      turnedAway = messages.at(-1)?.type === "error" && !messages.at(-1).match;
      if (!turnedAway) this.#failures = 0;
      this.#listen();
      this.#handlers.onMessages(messages);
    };
    this.#socket.onclose = () => {
      clearTimeout(this.#quiet);
      this.#quiet = 0;
      reportOutage(this, !turnedAway);
      this.#retry = setTimeout(this.#connect, backoff(this.#failures++));
    };
  };
}
