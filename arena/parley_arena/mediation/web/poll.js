/** A poll: its link, who has answered, one's own answers, and the result. */

import { Badge } from "/static/components/badges.js";
import { CopyButton } from "/static/components/copy.js";
import { Dialog } from "/static/components/dialog.js";
import { Button, Form } from "/static/components/forms.js";
import { Invitation } from "/static/components/join-link.js";
import { Card, PageHeader } from "/static/components/layout.js";
import { Failure, Loading, Problem } from "/static/components/states.js";
import { useAction } from "/static/lib/requests.js";
import { html, useEffect, useState } from "/static/lib/ui.js";
import { NewAnswer, OwnAnswer } from "./answer.js";
import { ChoiceFields } from "./description.js";
import { choicesFrom, draftFrom } from "./draft.js";
import { useWatching } from "./mediation.js";
import { PollResult } from "./outcome.js";
import { usePoll } from "./service.js";

/** @import { Answer, Poll } from "./types.js" */
/** @typedef {{poll: Poll, send: ReturnType<typeof usePoll>["send"]}} Props */

/** @param {{id: string}} props */
export function PollPage({ id }) {
  const { poll, error, reload, send } = usePoll(id);
  const [dialog, setDialog] = useState(/** @type {"choices" | "deletion" | null} */ (null));
  const hasResult = Boolean(poll?.result);
  useEffect(() => scrollTo(0, 0), [hasResult]);
  if (!poll) return error ? html`<${Failure} error=${error} retry=${reload} />` : html`<${Loading} />`;
  const { choices, is_organiser, rows } = poll;
  /** @param {Partial<Answer>} answer */
  const save = (answer) => send("POST", "/answers", answer);
  const onClose = () => setDialog(null);
  if (dialog === "choices") return html`<${Revision} poll=${poll} send=${send} onClose=${onClose} />`;
  return html`
    <${PageHeader} title=${choices.context || "A group plan"} above=${html`<a href="/council">Council</a>`}>
      ${
        is_organiser &&
        html`<${Button} onClick=${() => setDialog("choices")}>Change the choices<//>
          <${Button} kind="quiet" onClick=${() => setDialog("deletion")}>Delete<//>`
      }
    <//>
    ${dialog === "deletion" && html`<${Deletion} send=${send} onClose=${onClose} />`}
    <${PollResult} poll=${poll} />
    ${
      is_organiser &&
      choices.issues.length > 0 &&
      html`<${Card} title="Share this link" actions=${html`<${CopyButton} text=${poll.url}>Copy link<//>`}>
        <${Invitation} url=${poll.url} qr=${poll.qr}>Each person answers on their own phone. You see only that they have.<//>
      <//>`
    }
    ${is_organiser && html`<${People} poll=${poll} send=${send} />`}
    <div class="people cards">
      ${rows.map((row) => html`<${OwnAnswer} key=${row.answer.name} poll=${poll} row=${row} save=${save} />`)}
      ${(is_organiser || rows.length === 0) && html`<${NewAnswer} poll=${poll} save=${save} />`}
    </div>
    ${!is_organiser && html`<${People} poll=${poll} send=${send} />`}`;
}

/** @param {Props} props */
function People({ poll: { people, rows, is_organiser, result }, send }) {
  const watch = useWatching();
  const remove = useAction((/** @type {string} */ name) => send("POST", "/withdraw", { name }));
  const start = useAction(async () => {
    const started = await send("POST", "/start");
    if (!started.result) watch(started.mediation);
  });
  const waiting = people.length
    ? "The plan appears here when the organiser starts the debate."
    : "Nobody yet.";
  return html`
    <${Card} title="Who has answered" hint=${!result && (!is_organiser || people.length === 0) && waiting}>
      <ul class="answered">
        ${people.map(
          ({ name, is_confirmed, words }) => html`
            <li>
              <p><b><bdi>${name}</bdi></b>${words && html`<small class="hint" dir="auto">${words}</small>`}</p>
              ${is_confirmed ? html`<${Badge} tone="good" icon="check">Confirmed<//>` : html`<${Badge}>Not confirmed<//>`}
              ${
                (is_organiser || rows.some(({ answer }) => answer.name === name)) &&
                html`<${Button} kind="quiet" icon="cross" label=${`Remove ${name}'s answer`}
                  onClick=${() => confirm(`Remove ${name}'s answer?`) && remove.run(name)} />`
              }
            </li>`,
        )}
      </ul>
      <${Problem} error=${start.error ?? remove.error} />
      ${
        is_organiser &&
        !result &&
        html`<div><${Button} kind="primary" busy=${start.busy} disabled=${people.length === 0} onClick=${start.run}>Start the debate<//></div>`
      }
    <//>`;
}

/** @param {Props & {onClose: () => void}} props */
function Revision({ poll, send, onClose }) {
  const [draft, setDraft] = useState(() => draftFrom(poll.choices));
  const save = useAction(() => send("PUT", "", choicesFrom(draft)).then(onClose));
  return html`
    <${PageHeader} title="Change the choices"
      below="An option keeps its answers under a new name. If its price, tags or date change, people are asked again." />
    <${Form} onSubmit=${save.run}>
      <div class="stack cards"><${ChoiceFields} value=${draft} onChange=${setDraft} hasModel=${Boolean(poll.provider)} /></div>
      <div class="form-actions pinned">
        <${Problem} error=${save.error} />
        <${Button} onClick=${onClose}>Cancel<//>
        <${Button} kind="primary" type="submit" busy=${save.busy}>Save<//>
      </div>
    <//>`;
}

/** @param {{send: Props["send"], onClose: () => void}} props */
function Deletion({ send, onClose }) {
  const deletion = useAction(() => send("DELETE", "").then(() => location.assign("/council")));
  return html`
    <${Dialog} title="Delete this poll?" onClose=${onClose}>
      <p>Everyone's answers and every plan made from them are removed.</p>
      <${Problem} error=${deletion.error} />
      <div class="form-actions">
        <${Button} onClick=${onClose}>Cancel<//>
        <${Button} kind="danger" busy=${deletion.busy} onClick=${deletion.run}>Delete for good<//>
      </div>
    <//>`;
}
