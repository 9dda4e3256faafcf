/** Voiding a match, or counting it again, with the match on show. */

import { Dialog } from "../../components/dialog.js";
import { Button, Form, Input } from "../../components/forms.js";
import { Problem } from "../../components/states.js";
import { score } from "../../lib/format.js";
import { matchPage } from "../../lib/links.js";
import { useAction, useResource } from "../../lib/requests.js";
import { html, useState } from "../../lib/ui.js";
import { REASON } from "./controls.js";

/** @param {{desk: import("./desk.js").Desk, onClose: () => void}} props */
export function VoidDialog({ desk: { tournament, token, send }, onClose }) {
  const [number, setNumber] = useState("");
  const [reason, setReason] = useState("");
  const path = `/api${matchPage(`${tournament.id}.${Number(number)}`)}`;
  const found = useResource(number ? `${path}/notes` : null, { token });
  /** @type {import("../../lib/types.js").Match | undefined} */
  const match = found.data;
  const isVoid = match?.ending === "void";
  const action = useAction(() => send(`${path}/${isVoid ? "unvoid" : "void"}`, { reason }).then(onClose));
  const effect = isVoid
    ? "It is void. If it was voided after its end, its scores count again."
    : match?.ending
      ? "It then counts for nobody. You can undo that here."
      : "A match in play is stopped for good, and is not played again.";
  return html`
    <${Dialog} title="Void a match?" onClose=${onClose}>
      <${Form} onSubmit=${action.run}>
        <${Input} label="Match number" hint=${`For match ${tournament.id}.12, it is 12.`} type="number" min="0" required
          value=${number} onChange=${setNumber} />
        <div role="status">
          ${
            match &&
            html`<dl class="facts">
              ${Object.entries(match.seats).map(([seat, name]) => html`<dt><bdi>${name}</bdi></dt><dd>${score(match.scores?.[seat])}</dd>`)}
            </dl>`
          }
          ${number && html`<p>${found.error ? found.error.message : match && effect}</p>`}
        </div>
        <${Input} ...${REASON} value=${reason} onChange=${setReason} />
        <${Problem} error=${action.error} />
        <div class="form-actions">
          <${Button} onClick=${onClose}>Cancel<//>
          <${Button} kind=${isVoid ? "primary" : "danger"} type="submit" busy=${action.busy}
            disabled=${!match && !found.error}>${isVoid ? "Count it again" : "Void a match"}<//>
        </div>
      <//>
    <//>`;
}
