/** Host: creating tournaments and running them. */

import { Button } from "../components/forms.js";
import { Card, PageHeader } from "../components/layout.js";
import { Loaded } from "../components/states.js";
import { HostTokenForm, useHostToken } from "../components/token-form.js";
import { ApiError } from "../lib/api.js";
import { forgetStored, useTitle } from "../lib/hooks.js";
import { useResource } from "../lib/requests.js";
import { html } from "../lib/ui.js";
import { Console } from "./host/console.js";
import { NewLesson } from "./host/new-lesson.js";
import { NewTournament } from "./host/new-tournament.js";
import { Overview } from "./host/overview.js";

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
  function signOut() {
    forgetStored("host.");
    setToken("");
  }
  function page() {
    if (id) return html`<${Console} id=${id} token=${token} />`;
    if (query.get("new") === "lesson") return html`<${NewLesson} token=${token} />`;
    if (query.has("new")) return html`<${NewTournament} token=${token} />`;
    return html`
      <${PageHeader} title="Your tournaments" above="Host">
        <${Button} kind="quiet" onClick=${signOut}>Sign out<//>
        <${Button} icon="plus" href="/host?new=lesson">New lesson<//>
        <${Button} kind="primary" icon="plus" href="/host?new">New tournament<//>
      <//>
      <${Overview} />`;
  }
  return html`<${Loaded} resource=${check}>${page}<//>`;
}

/** @param {{onToken: (token: string) => void}} props */
function SignIn({ onToken }) {
  useTitle("Host");
  return html`
    <div class="narrow stack">
      <h1>Host an event</h1>
      <p class="muted">Create a tournament, hand out tokens, run the play and collect the grades.</p>
      <${Card} title="Sign in" hint="You stay signed in until you close this tab.">
        <${HostTokenForm} onToken=${onToken} />
      <//>
    </div>`;
}
