/** Signing in with a token, or entering an open tournament without one. */

import { takesEntries } from "../../components/connect.js";
import { Button, Form, Input } from "../../components/forms.js";
import { Card, PageHeader } from "../../components/layout.js";
import { Problem } from "../../components/states.js";
import { TokenForm } from "../../components/token-form.js";
import { get, post, request, withQuery } from "../../lib/api.js";
import { titleOf } from "../../lib/format.js";
import { tournamentPage } from "../../lib/links.js";
import { useAction, useResource } from "../../lib/requests.js";
import { newToken } from "../../lib/tokens.js";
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
  const takesAnyone = tournament && takesEntries(tournament) && (prompts || uploads) && !closed;
  return html`
    <${PageHeader} title="Enter a tournament" below="Hand in your entry, see where you stand and read your matches.">
      ${chooser}
    <//>
    <div class="columns tops">
      <div class="stack cards">
        ${takesAnyone && html`<${WithoutToken} tournament=${tournament} onSignIn=${onSignIn} />`}
        <${WithToken} onSignIn=${onSignIn} />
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
  const [code, setCode] = useState("");
  const [token] = useState(newToken);
  const nameField = useRef(/** @type {HTMLElement | null} */ (null));
  const { prompts, uploads } = tournament.settings;
  const root = `/api${tournamentPage(tournament.id)}`;
  /** @param {() => Promise<{name: string}>} send */
  async function enter(send) {
    const signingUp = tournament.needs_code ? signUp(tournament, { name, token }, code) : Promise.resolve();
    const entry = await signingUp.then(send).catch((error) => {
      throw error.code === "unauthorized" ? new Error(`the name “${name}” is taken; choose another`) : error;
    });
    onSignIn({ name: entry.name, token, tournament: tournament.id, isTokenNew: true });
  }
  /** @param {string} prompt */
  const submit = (prompt) =>
    enter(() =>
      request("PUT", `${root}/prompt`, { token, body: { name, prompt } }).then((reply) => reply.json()),
    );
  const fields = html`
    <div class="stack" ref=${nameField}>
      <${Input} label="Choose a name" hint="Everyone sees it in the standings." maxlength="64" required
        value=${name} onChange=${setName} />
      ${tournament.needs_code && html`<${CodeField} value=${code} onChange=${setCode} />`}
    </div>
    ${
      uploads &&
      html`<${UploadPicker} verb="Enter with" mayChoose=${() => [...(nameField.current?.querySelectorAll("input") ?? [])].every((input) => input.reportValidity())}
        send=${(/** @type {File} */ file) => enter(() => sendUpload(root, { name, token }, file))} />`
    }`;
  return html`
    <${Card} title="I'm new here" hint=${`${titleOf(tournament)} is open to anyone${tournament.needs_code ? " with its entry code" : ""}.${prompts ? " You need not program." : ""}`}>
      ${prompts ? html`<${PromptForm} draftName=${tournament.id} limit=${tournament.settings.prompt_length} verb="Enter with this prompt" submit=${submit}>${fields}<//>` : fields}
    <//>`;
}

/** @type {(tournament: Tournament, me: {name: string, token: string}, code: string) => Promise<unknown>} */
const signUp = ({ id }, { name, token }, code) =>
  post(`/api${tournamentPage(id)}/sign-up`, { name, code }, { token });

/** @param {object} props */
const CodeField = (props) =>
  html`<${Input} label="Entry code" hint="The host gives it out." required autocapitalize="off" ...${props} />`;

/**
 * For someone who has a token already.
 * @param {{tournament: Tournament, me: import("../enter.js").Entrant, onDone: () => void}} props
 */
export function CodeCard({ tournament, me, onDone }) {
  const [code, setCode] = useState("");
  const action = useAction(() => signUp(tournament, me, code).then(onDone));
  return html`
    <${Card} title=${`Enter ${titleOf(tournament)}`}>
      <${Form} onSubmit=${action.run}>
        <${CodeField} value=${code} onChange=${setCode} />
        <${Problem} error=${action.error} />
        <div><${Button} kind="primary" type="submit" busy=${action.busy}>Enter<//></div>
      <//>
    <//>`;
}
