/** Asking for a token. */

import { get } from "../lib/api.js";
import { useStored } from "../lib/hooks.js";
import { useAction } from "../lib/requests.js";
import { html, useState } from "../lib/ui.js";
import { Button, Form, Input } from "./forms.js";
import { Problem } from "./states.js";

/** @import { Children } from "../lib/ui.js" */

/** It goes when the tab is closed, since a lectern's computer is shared. */
export const useHostToken = () => useStored("host.token", /** @type {string} */ (""), "sessionStorage");

/**
 * `signIn` rejects if the token is wrong. Children are further fields.
 * @param {{label: string, hint: Children, signIn: (token: string) => Promise<unknown>, children?: Children}} props
 */
export function TokenForm({ label, hint, signIn, children }) {
  const [token, setToken] = useState("");
  const action = useAction(signIn);
  return html`
    <${Form} onSubmit=${() => action.run(token.trim())}>
      <${Input} label=${label} hint=${hint} type="password" autocomplete="current-password" required
        value=${token} onChange=${setToken} />
      ${children}
      <${Problem} error=${action.error} />
      <div><${Button} kind="primary" type="submit" busy=${action.busy}>Sign in<//></div>
    <//>`;
}

/** @param {{onToken: (token: string) => void}} props */
export function HostTokenForm({ onToken }) {
  /** @param {string} token */
  async function signIn(token) {
    await get("/api/host", { token }).catch((error) => {
      throw error.code === "unauthorized" ? new Error("that is not this server's host token") : error;
    });
    onToken(token);
  }
  const hint = html`When it starts, <code>parley serve</code> says where the token is kept.`;
  return html`<${TokenForm} label="Host token" hint=${hint} signIn=${signIn} />`;
}
