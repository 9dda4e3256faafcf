/** Host: creating tournaments and running them. */

import { Dialog } from "../components/dialog.js";
import { Button } from "../components/forms.js";
import { Card, PageHeader } from "../components/layout.js";
import { Loaded, Loading, Problem } from "../components/states.js";
import { HostTokenForm, useHostToken } from "../components/token-form.js";
import { ApiError, post } from "../lib/api.js";
import { forgetStored, useTitle } from "../lib/hooks.js";
import { useAction, useResource } from "../lib/requests.js";
import { html, useEffect, useState } from "../lib/ui.js";
import { Console } from "./host/console.js";
import { NewLesson } from "./host/new-lesson.js";
import { NewTournament } from "./host/new-tournament.js";
import { Overview } from "./host/overview.js";
import { saveTokens, unsavedHandouts } from "./host/roster.js";

export const stylesheet = ["../styles/desk.css", "host/host.css"].map(
  (name) => new URL(name, import.meta.url),
);

export default function Host() {
  const [token, setToken] = useHostToken();
  const check = useResource(token ? "/api/host" : null, { token });
  const isRefused = check.error instanceof ApiError && check.error.code === "unauthorized";
  if (!token || isRefused) return html`<${SignIn} onToken=${setToken} />`;

  const query = new URLSearchParams(location.search);
  const id = query.get("tournament");
  function page() {
    if (id) return html`<${Console} id=${id} token=${token} />`;
    if (query.get("new") === "lesson") return html`<${NewLesson} token=${token} />`;
    if (query.has("new")) return html`<${NewTournament} token=${token} />`;
    return html`
      <${PageHeader} title="Your tournaments" above="Host">
        <${SignOut} token=${token} onDone=${() => setToken("")} />
        <${Button} icon="plus" href="/host?new=lesson">New lesson<//>
        <${Button} kind="primary" icon="plus" href="/host?new">New tournament<//>
      <//>
      <${Overview} />`;
  }
  return html`<${Loaded} resource=${check}>${page}<//>`;
}

/**
 * The server can't show a token twice, and a shared computer must not keep any.
 * @param {{token: string, onDone: () => void}} props
 */
function SignOut({ token, onDone }) {
  const [isAsking, setAsking] = useState(false);
  function signOut() {
    forgetStored("host.");
    onDone();
  }
  const saving = useAction(async () => {
    for (const [id, handouts] of unsavedHandouts()) await saveTokens(id, token, handouts);
    signOut();
  });
  return html`
    <${Button} kind="quiet" onClick=${() => (unsavedHandouts().length ? setAsking(true) : signOut())}>Sign out<//>
    ${
      isAsking &&
      html`
        <${Dialog} title="Download the new tokens first?" onClose=${() => setAsking(false)}>
          <p>This tab has the only copy of tokens for ${unsavedHandouts()
            .map(([id]) => id)
            .join(", ")}. Signing out discards it.</p>
          <${Problem} error=${saving.error} />
          <div class="form-actions">
            <${Button} kind="danger" onClick=${signOut}>Discard them<//>
            <${Button} kind="primary" busy=${saving.busy} onClick=${saving.run}>Download and sign out<//>
          </div>
        <//>`
    }`;
}

/** @param {{onToken: (token: string) => void}} props */
function SignIn({ onToken }) {
  useTitle("Host");
  const link = useAction(async (/** @type {string} */ code) => {
    onToken((await post("/api/host/sign-in", { code })).token);
  });
  useEffect(() => {
    const code = location.hash.slice(1);
    history.replaceState(null, "", location.pathname + location.search);
    if (code) link.run(code);
  }, []);
  if (link.busy) return html`<${Loading} />`;
  return html`
    <div class="narrow stack">
      <h1>Host an event</h1>
      <p class="muted">Create a tournament, hand out tokens, run the play and collect the grades.</p>
      <${Card} title="Sign in" hint="You stay signed in until you close this tab.">
        <${Problem} error=${link.error} />
        <${HostTokenForm} onToken=${onToken} />
      <//>
    </div>`;
}
