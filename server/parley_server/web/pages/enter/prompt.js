/** Writing, replacing and withdrawing a strategy prompt. */

import { Badge } from "../../components/badges.js";
import { Button, Form, TextArea } from "../../components/forms.js";
import { Card } from "../../components/layout.js";
import { Loaded, Problem } from "../../components/states.js";
import { request } from "../../lib/api.js";
import { moment, number } from "../../lib/format.js";
import { useStored } from "../../lib/hooks.js";
import { useAction, useResource } from "../../lib/requests.js";
import { classes, html, useState } from "../../lib/ui.js";
import { TAKING_OVER } from "./versions.js";

/** @import { Prompt } from "../../lib/entry.js" */
/** @import { Children } from "../../lib/ui.js" */

const EXAMPLE =
  "For example: Open by asking for most of what I value. Find out what the other side wants, and give it to them where it costs me little. Never let the last round pass without a deal.";

/** @param {{path: string, me: import("../enter.js").Entrant, hasPrompt: boolean, hasUpload: boolean, isFrozen: boolean, tournament: import("../../lib/types.js").Tournament}} props */
export function PromptCard({ path, me: { name, token }, hasPrompt, hasUpload, isFrozen, tournament }) {
  const isLate = tournament.status !== "open";
  // What this page last sent, which is newer than what it has read.
  const [sent, setSent] = useState(/** @type {Prompt | null | undefined} */ (undefined));
  const stored = useResource(hasPrompt && sent === undefined ? path : null, { token });
  /** @type {Prompt | null | undefined} */
  const entered = sent === undefined ? stored.data : sent;

  /** @param {string} prompt */
  const submit = async (prompt) =>
    setSent(await (await request("PUT", path, { token, body: { name, prompt } })).json());
  const withdraw = () => request("DELETE", path, { token }).then(() => setSent(null));

  const form = () =>
    isFrozen
      ? html`<p class="written" dir="auto">${entered?.prompt}</p>`
      : html`<${PromptForm} draftName=${path} limit=${tournament.settings.prompt_length} entered=${entered?.prompt} submit=${submit}
          verb=${entered ? "Replace my prompt" : "Submit my prompt"} withdraw=${entered && !(tournament.endless && isLate) && withdraw} />`;
  const deadline = tournament.endless
    ? TAKING_OVER
    : isLate
      ? "Once you are admitted, what you submit is final."
      : "You can change it until the start.";
  const state = html`
    <span role="status">
      ${entered && html`<${Badge} tone="good" icon=${isFrozen ? "lock" : "check"}>Submitted ${moment(entered.submitted_at)}<//>`}
    </span>`;
  return html`
    <${Card} title="Your prompt" actions=${state}
      hint=${isFrozen ? "It is frozen." : `Only you and the host can read it. ${deadline}${hasUpload ? " It replaces your program." : ""}`}>
      ${hasPrompt && sent === undefined ? html`<${Loaded} resource=${stored}>${form}<//>` : form()}
    <//>`;
}

/**
 * @param {object} props
 * @param {string} props.draftName Unsent words are kept under it, and outlive a reload.
 * @param {number} props.limit In characters.
 * @param {string} [props.entered]
 * @param {string} props.verb
 * @param {(prompt: string) => Promise<void>} props.submit
 * @param {() => Promise<void>} [props.withdraw]
 * @param {Children} [props.children] Further fields.
 */
export function PromptForm({ draftName, limit, entered = "", verb, submit, withdraw, children }) {
  const [draft, setDraft] = useStored(
    `prompt.${draftName}`,
    /** @type {string | null} */ (null),
    "sessionStorage",
  );
  const text = draft ?? entered;
  // In code points, as the server counts, so that an emoji is one.
  const length = [...text.trim()].length;
  const excess = length - limit;
  const isUnsent = text.trim() !== entered;
  const action = useAction((/** @type {() => Promise<void>} */ act) => act());
  const count = html`
    <span class=${classes("count", excess > 0 && "over")}>
      ${number(length)} of ${number(limit)} characters${excess > 0 && `: ${number(excess)} too many`}
    </span>
    ${entered && isUnsent && " · These changes are not submitted yet."}`;
  /** @param {() => Promise<void>} act */
  function withdrawKeepingWords(act) {
    setDraft(text);
    action.run(act);
  }
  return html`
    <${Form} onSubmit=${() => action.run(() => submit(text).then(() => setDraft(null)))}>
      ${children}
      <${TextArea} label="How should your negotiator play?" hint=${count} rows="9" dir="auto" required
        placeholder=${EXAMPLE} aria-invalid=${excess > 0} value=${text} onChange=${setDraft} />
      <${Problem} error=${action.error} />
      <div class="row">
        <${Button} kind="primary" type="submit" busy=${action.busy} disabled=${excess > 0}>${verb}<//>
        ${withdraw && html`<${Button} kind="quiet" onClick=${() => withdrawKeepingWords(withdraw)}>Withdraw it<//>`}
      </div>
    <//>`;
}
