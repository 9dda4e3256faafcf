/** Hooks that read from the server, and that act on it. */

import { ApiError, get } from "./api.js";
import { backoff, reportOutage } from "./outages.js";
import { useEffect, useState } from "./ui.js";

/**
 * @template T
 * @typedef {{data: T | undefined, error: Error | null, isStale: boolean, reload: () => void}} Resource
 */

/**
 * Reads a path, and tries again by itself while the server is away. What was read stays during a reload.
 * @param {string | null} path With null, nothing is read.
 * @param {object} [options]
 * @param {string} [options.token]
 * @param {unknown} [options.version] Reads again whenever this changes.
 * @param {number} [options.everyMs] Reads again this long after each reply.
 * @param {boolean} [options.isPaged] The last path's data stays, as stale, until this one's arrives.
 * @returns {Resource<any>}
 */
export function useResource(path, { token, version, everyMs, isPaged } = {}) {
  const key = `${path} ${token}`;
  const nothing = { key, data: undefined, error: /** @type {Error | null} */ (null) };
  const [state, setState] = useState(nothing);
  const [reloads, setReloads] = useState(0);

  useEffect(() => {
    if (path === null) return;
    const reading = new AbortController();
    let timer = 0;
    const read = async (failures = 0) => {
      const outcome = await get(path, { token, signal: reading.signal }).then(
        (data) => ({ data, error: null }),
        (error) => ({ error }),
      );
      if (reading.signal.aborted) return;
      setState((before) => ({ ...(before.key === key ? before : nothing), ...outcome }));
      const isAway = isPassing(outcome.error);
      reportOutage(reading, isAway);
      if (isAway) timer = setTimeout(read, backoff(failures), failures + 1);
      else if (everyMs) timer = setTimeout(read, everyMs);
    };
    read();
    return () => {
      reading.abort();
      clearTimeout(timer);
      reportOutage(reading, false);
    };
  }, [key, version, everyMs, reloads]);

  const isStale = state.key !== key;
  const { data, error } = isStale && !isPaged ? nothing : state;
  return { data, error, isStale, reload: () => setReloads((count) => count + 1) };
}

/** @param {unknown} error */
const isPassing = (error) => error instanceof ApiError && ["offline", "unavailable"].includes(error.code);

/**
 * Something that a person sets off, with whether it is under way and why it last failed.
 * @template {unknown[]} Inputs
 * @param {(...inputs: Inputs) => Promise<unknown>} act
 */
export function useAction(act) {
  const [state, setState] = useState({ busy: false, error: /** @type {Error | null} */ (null) });
  /** @param {Inputs} inputs */
  async function run(...inputs) {
    setState({ busy: true, error: null });
    const error = await act(...inputs).then(
      () => null,
      (cause) => cause,
    );
    setState({ busy: false, error });
  }
  return { ...state, run };
}
