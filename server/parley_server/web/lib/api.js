/** The HTTP API. */

import { storedToken } from "./hooks.js";

export class ApiError extends Error {
  /**
   * @param {string} code The server's error code, or `offline` if it did not answer.
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * @typedef {object} Options
 * @property {string} [token] Sent as a bearer token.
 * @property {unknown} [body] A file is sent as it is, and anything else as JSON.
 * @property {AbortSignal} [signal]
 */

/**
 * The successful response; anything else is thrown as an `ApiError`.
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<Response>}
 */
export async function request(method, path, { token, body, signal } = {}) {
  if (token && /[^ -~]/.test(token)) {
    throw new ApiError("unauthorized", "that token holds a character that no token has; paste it again");
  }
  const response = await fetch(path, {
    method,
    signal,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError("offline", "the server can't be reached");
  });
  if (response.ok) return response;
  // A proxy answers in HTML while the server behind it is down.
  const { code = "unavailable", message = `the server answered ${response.status}` } = await response
    .json()
    .catch(() => ({}));
  // Only now, since the host's token would also show a projector what is hidden during play.
  const own = code === "unpublished" && !token && storedToken(path.split(/[/.?]/)[3]);
  if (own) return request(method, path, { token: own, body, signal });
  throw new ApiError(code, message);
}

/** @type {(path: string, options?: Options) => Promise<any>} */
export const get = async (path, options) => (await request("GET", path, options)).json();

/** @type {(path: string, body?: unknown, options?: Options) => Promise<any>} */
export const post = async (path, body, options) => (await request("POST", path, { ...options, body })).json();

/**
 * A path with a query, less its empty values.
 * @param {string} path
 * @param {Record<string, string | number | boolean | null | undefined>} query
 */
export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return search ? `${path}?${search}` : path;
}
