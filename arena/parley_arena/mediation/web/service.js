/** Calling the mediation service, and asking for the host token where the server wants it. */

import { Dialog } from "/static/components/dialog.js";
import { HostTokenForm, useHostToken } from "/static/components/token-form.js";
import { ApiError, post, request } from "/static/lib/api.js";
import { useStored } from "/static/lib/hooks.js";
import { useResource } from "/static/lib/requests.js";
import { html, useEffect, useRef, useState } from "/static/lib/ui.js";

/** @typedef {ReturnType<typeof useService>} Service */

/** @param {string} id */
export const replyPath = (id) => `/api/mediations/${encodeURIComponent(id)}`;

/** @type {(id: string) => import("/static/lib/requests.js").Resource<import("./types.js").Reply>} */
export const useReply = (id) => useResource(id ? replyPath(id) : null);

const LOOK_MS = 2_000;

/** @param {string} id */
export const pollPath = (id) => `/api/polls/${encodeURIComponent(id)}`;

/** This browser's token for each poll. */
export const usePollTokens = () => useStored("council.polls", /** @type {Record<string, string>} */ ({}));

/** @param {string} id */
export function usePoll(id) {
  const [tokens, setTokens] = usePollTokens();
  const [token] = useState(() => tokens[id] ?? crypto.getRandomValues(new Uint32Array(6)).join("-"));
  useEffect(() => setTokens({ ...tokens, [id]: token }), []);
  const { data, error, reload } = useResource(pollPath(id), { token, everyMs: LOOK_MS });
  // The reply to a change stands until a later read arrives.
  const [changed, setChanged] = useState({ since: null, poll: undefined });
  const read = useRef(data);
  read.current = data;
  const queue = useRef(Promise.resolve());

  /** @type {(method: string, path: string, body?: unknown) => Promise<any>} Changes are sent in turn. */
  function send(method, path, body) {
    const sent = queue.current.then(async () => {
      const poll = await (await request(method, pollPath(id) + path, { token, body })).json();
      if (method === "DELETE") return poll;
      setChanged({ since: read.current, poll });
      reload();
      return poll;
    });
    queue.current = sent.catch(() => {});
    return sent;
  }
  /** @type {import("./types.js").Poll | undefined} */
  const poll = changed.since === data ? changed.poll : data;
  const isGone = error instanceof ApiError && error.code === "not_found";
  return { poll: isGone ? undefined : poll, error, reload, send };
}

export function useService() {
  const [token, setToken] = useHostToken();
  /** @type {import("/static/lib/requests.js").Resource<import("./types.js").CouncilInfo>} */
  const info = useResource("/api/council", { token });
  const [asking, setAsking] = useState(/** @type {{answer: (token: string | null) => void} | null} */ (null));

  /**
   * A function that posts, once the server will let it.
   * @returns {Promise<(path: string, body: unknown) => Promise<any>>}
   */
  async function open() {
    /** @type {string | null} */
    const given = info.data?.needs_token ? await new Promise((answer) => setAsking({ answer })) : token;
    setAsking(null);
    if (given === null) throw new Error("this server needs its host token for a mediation");
    setToken(given);
    return (path, body) => post(path, body, { token: given });
  }

  const tokenPrompt =
    asking &&
    html`
      <${Dialog} title="This server needs its host token" onClose=${() => asking.answer(null)}>
        <p>Other people can reach it, and a mediation may spend its owner's model key.</p>
        <${HostTokenForm} onToken=${asking.answer} />
      <//>`;
  return { info, open, tokenPrompt };
}
