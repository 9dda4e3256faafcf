/** Signing in with a token, or entering an open tournament without one. */

import { Input } from "../../components/forms.js";
import { Card, PageHeader } from "../../components/layout.js";
import { TokenForm } from "../../components/token-form.js";
import { get, request, withQuery } from "../../lib/api.js";
import { titleOf } from "../../lib/format.js";
import { tournamentPage } from "../../lib/links.js";
import { useResource } from "../../lib/requests.js";
import { classes, html, useState } from "../../lib/ui.js";
import { PromptForm } from "./prompt.js";

/** @import { Tournament } from "../../lib/types.js" */
/** @typedef {(entrant: import("../enter.js").Entrant) => void} OnSignIn */

/** @param {{id?: string, chooser: import("../../lib/ui.js").Children, onSignIn: OnSignIn}} props */
export function Welcome({ id, chooser, onSignIn }) {
  /** @type {Tournament | undefined} */
  const tournament = useResource(id ? `/api${tournamentPage(id)}` : null).data;
  const takesAnyone =
    tournament?.status === "open" && tournament.settings.prompts && !tournament.settings.closed;
  return html`
    <div class=${classes("stack cards", !takesAnyone && "narrow")}>
      <${PageHeader} title="Enter a tournament" below="See where you stand, hand in a prompt and read your matches.">
        ${chooser}
      <//>
      <div class="columns tops">
        <${WithToken} onSignIn=${onSignIn} />
        ${takesAnyone && html`<${WithoutToken} tournament=${tournament} onSignIn=${onSignIn} />`}
      </div>
    </div>`;
}

/** @param {{onSignIn: OnSignIn}} props */
function WithToken({ onSignIn }) {
  // Null until the server says that several names share the token.
  const [name, setName] = useState(/** @type {string | null} */ (null));
  /** @param {string} token */
  async function signIn(token) {
    const me = await get(withQuery("/api/me", { name }), { token }).catch((error) => {
      if (error.code === "bad_message") setName(name ?? "");
      throw error;
    });
    onSignIn({ name: me.name, token, tournament: me.roster });
  }
  return html`
    <${Card} title="I have a token" hint="You stay signed in until you close this tab.">
      <${TokenForm} label="Your token" hint="The one that your host sent you, or that your bot uses." signIn=${signIn}>
        ${name !== null && html`<${Input} label="Your name" value=${name} onChange=${setName} />`}
      <//>
    <//>`;
}

/** @param {{tournament: Tournament, onSignIn: OnSignIn}} props */
function WithoutToken({ tournament, onSignIn }) {
  const [name, setName] = useState("");
  const [token] = useState(newToken);
  /** @param {string} prompt */
  async function submit(prompt) {
    const path = `/api${tournamentPage(tournament.id)}/prompt`;
    const response = await request("PUT", path, { token, body: { name, prompt } }).catch((error) => {
      throw error.code === "unauthorized" ? new Error(`the name “${name}” is taken; choose another`) : error;
    });
    onSignIn({ name: (await response.json()).name, token, tournament: tournament.id, isTokenNew: true });
  }
  return html`
    <${Card} title="I'm new here" hint=${`${titleOf(tournament)} is open to anyone, and you need no code.`}>
      <${PromptForm} draftName=${tournament.id} verb="Enter with this prompt" submit=${submit}>
        <${Input} label="Choose a name" hint="Everyone sees it in the standings." maxlength="64" required
          value=${name} onChange=${setName} />
      <//>
    <//>`;
}

const newToken = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );
