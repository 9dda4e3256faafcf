/** Saving files. A plain link can't carry a token, so they pass through memory. */

import { request } from "./api.js";

const KEPT_MS = 60_000;

/** @type {(contents: Blob, filename: string) => void} */
export function save(contents, filename) {
  const href = URL.createObjectURL(contents);
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  // Safari reads the address some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** @type {(path: string, token: string, filename: string) => Promise<void>} */
export const download = async (path, token, filename) =>
  save(await (await request("GET", path, { token })).blob(), filename);
