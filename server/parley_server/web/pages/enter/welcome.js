/** Signing in with a token, or entering an open tournament without one. */

import { Input } from "../../components/forms.js";
import { Card, PageHeader } from "../../components/layout.js";
import { TokenForm } from "../../components/token-form.js";
import { get, request, withQuery } from "../../lib/api.js";
import { titleOf } from "../../lib/format.js";
import { tournamentPage } from "../../lib/links.js";
import { useResource } from "../../lib/requests.js";
import { html, useRef, useState } from "../../lib/ui.js";
import { PromptForm } from "./prompt.js";
import { StepsCard } from "./steps.js";
import { sendUpload, UploadPicker } from "./upload.js";

/** @import { Tournament } from "../../lib/types.js" */
/** @typedef {(entrant: import("../enter.js").Entrant) => void} OnSignIn */

/** @param {{id?: string, chooser: import("../../lib/ui.js").Children, onSignIn: OnSignIn}} props */
export function Welcome({ id, chooser, onSignIn }) {
  /** @type {Tournament | undefined} */
  const tournament = useResource(id ? `/api${tournamentPage(id)}` : null).data;
  const { prompts, uploads, closed } = tournament?.settings ?? {};
  const isOpen = tournament?.status === "open" || (tournament?.endless && tournament.status !== "finished");
  const takesAnyone = isOpen && (prompts || uploads) && !closed;
  return html`
    <${PageHeader} title="Enter a tournament" below="Hand in your entry, see where you stand and read your matches.">
      ${chooser}
    <//>
    <div class="columns tops">
      <div class="stack cards">
        <${WithToken} onSignIn=${onSignIn} />
        ${takesAnyone && html`<${WithoutToken} tournament=${tournament} onSignIn=${onSignIn} />`}
      </div>
      <${StepsCard} tournament=${tournament} />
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
  const nameField = useRef(/** @type {HTMLElement | null} */ (null));
  const { prompts, uploads } = tournament.settings;
  const root = `/api${tournamentPage(tournament.id)}`;
  /** @param {Promise<{name: string}>} sending */
  async function enter(sending) {
    const entry = await sending.catch((error) => {
      throw error.code === "unauthorized" ? new Error(`the name “${name}” is taken; choose another`) : error;
    });
    onSignIn({ name: entry.name, token, tournament: tournament.id, isTokenNew: true });
  }
  /** @param {string} prompt */
  const submit = (prompt) =>
    enter(request("PUT", `${root}/prompt`, { token, body: { name, prompt } }).then((reply) => reply.json()));
  const fields = html`
    <div ref=${nameField}>
      <${Input} label="Choose a name" hint="Everyone sees it in the standings." maxlength="64" required
        value=${name} onChange=${setName} />
    </div>
    ${
      uploads &&
      html`<${UploadPicker} verb="Enter with" mayChoose=${() => nameField.current?.querySelector("input")?.reportValidity()}
        send=${(/** @type {File} */ file) => enter(sendUpload(root, { name, token }, file))} />`
    }`;
  return html`
    <${Card} title="I'm new here" hint=${`${titleOf(tournament)} is open to anyone${prompts ? ", and you need no code" : ""}.`}>
      ${prompts ? html`<${PromptForm} draftName=${tournament.id} verb="Enter with this prompt" submit=${submit}>${fields}<//>` : fields}
    <//>`;
}

const newToken = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );
