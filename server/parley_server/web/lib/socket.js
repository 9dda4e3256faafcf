/** A WebSocket of JSON messages that reconnects by itself. */

import { backoff, reportOutage } from "./outages.js";

export class Socket {
  #url;
  #handlers;
  #failures = 0;
  #retry = 0;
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

  close() {
    removeEventListener("online", this.#connect);
    removeEventListener("offline", this.#connect);
    this.#drop();
    reportOutage(this, false);
  }

  #drop() {
    clearTimeout(this.#retry);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
  }

  /** Also runs when the network changes, since a socket can take minutes to notice that it is dead. */
  #connect = () => {
    this.#drop();
    this.#socket = new WebSocket(this.#url);
    let turnedAway = false;
    this.#socket.onopen = () => {
      reportOutage(this, false);
      this.#handlers.onOpen?.();
    };
    this.#socket.onmessage = ({ data }) => {
      const messages = [JSON.parse(data)].flat();
      turnedAway = messages.at(-1)?.type === "error" && !messages.at(-1).match;
      if (!turnedAway) this.#failures = 0;
      this.#handlers.onMessages(messages);
    };
    this.#socket.onclose = () => {
      reportOutage(this, !turnedAway);
      this.#retry = setTimeout(this.#connect, backoff(this.#failures++));
    };
  };
}
