/** Joining with a name, or with a roster's token. */

import { Button, Form, Input, Select } from "../../components/forms.js";
import { Card, PageHeader } from "../../components/layout.js";
import { Problem } from "../../components/states.js";
import { TokenForm } from "../../components/token-form.js";
import { get } from "../../lib/api.js";
import { titleOf, words } from "../../lib/format.js";
import { useStored } from "../../lib/hooks.js";
import { newToken } from "../../lib/tokens.js";
import { html, useState } from "../../lib/ui.js";

/**
 * @param {object} props
 * @param {import("../../lib/types.js").Tournament} props.tournament
 * @param {{name: string, error: Error | null} | null} props.refusal The last name that was tried, and why it failed.
 * @param {(person: import("../join.js").Joiner) => void} props.onSignIn
 */
export function SignIn({ tournament, refusal, onSignIn }) {
  const roles = [...new Set(Object.values(tournament.seats))];
  const [name, setName] = useState(refusal?.name ?? "");
  const [role, setRole] = useState(roles[0]);
  // A name belongs to its first token for good, so this browser keeps one for next week's lesson.
  const [ownToken, keepToken] = useStored("join.token", "");

  function withName() {
    const token = ownToken || newToken();
    keepToken(token);
    onSignIn({ name, token, role });
  }
  /** @param {string} token */
  const withToken = async (token) => onSignIn({ name: (await get("/api/me", { token })).name, token, role });

  const roleField =
    roles.length > 1 &&
    html`<${Select} label="Your role" options=${roles.map((each) => [each, words(each)])} value=${role} onChange=${setRole} />`;
  const tokenForm = html`
    <${TokenForm} label="Your token" hint="The one that your host sent you." signIn=${withToken}>${roleField}<//>`;
  const isRefused = /** @type {{code?: string} | undefined} */ (refusal?.error)?.code === "unauthorized";
  const taken = new Error(
    `someone has used the name “${refusal?.name.trim()}” on this server. Add your surname or an initial. If it was you, go back to the browser that you used`,
  );
  return html`
    <div class="narrow stack">
      <${PageHeader} title=${titleOf(tournament)} />
      <${Card} title="Take a seat" hint="This browser remembers you, so you can always come back to this page.">
        ${
          tournament.settings.closed
            ? html`<${Problem} error=${refusal?.error} />${tokenForm}`
            : html`
              <${Form} onSubmit=${withName}>
                <${Input} label="Your name" hint="Everyone sees it." autocomplete="name" maxlength="64" required
                  value=${name} onChange=${setName} />
                ${roleField}
                <${Problem} error=${isRefused ? taken : refusal?.error} />
                <${Button} kind="primary" type="submit">Join<//>
              <//>
              <details class="more"><summary>I have a token</summary>${tokenForm}</details>`
        }
      <//>
    </div>`;
}
