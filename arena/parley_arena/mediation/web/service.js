/** Calling the mediation service, and asking for the host token where the server wants it. */

import { Dialog } from "/static/components/dialog.js";
import { HostTokenForm, useHostToken } from "/static/components/token-form.js";
import { post } from "/static/lib/api.js";
import { useResource } from "/static/lib/requests.js";
import { html, useState } from "/static/lib/ui.js";

/** @typedef {ReturnType<typeof useService>} Service */

/** @param {string} id */
export const replyPath = (id) => `/api/mediations/${encodeURIComponent(id)}`;

/** @type {(id: string) => import("/static/lib/requests.js").Resource<import("./types.js").Reply>} */
export const useReply = (id) => useResource(id ? replyPath(id) : null);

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
