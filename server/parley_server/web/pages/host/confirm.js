/** Choosing a control, and confirming it. */

import { Dialog } from "../../components/dialog.js";
import { Button, Form, Input, Select } from "../../components/forms.js";
import { SecretHash } from "../../components/secret-hash.js";
import { Problem } from "../../components/states.js";
import { binder } from "../../lib/editing.js";
import { useAction } from "../../lib/requests.js";
import { html, useState } from "../../lib/ui.js";

/** @import { Control } from "./controls.js" */

/** @param {{controls: Control[], onChoose: (control: Control) => void}} props */
export const ControlList = ({ controls, onChoose }) => html`
  <ul class="choices">
    ${controls.map(
      (control) => html`
        <li>
          <p class="hint">${control.effect}</p>
          <${Button} kind=${control.grave && "danger"} onClick=${() => onChoose(control)}>${control.verb}<//>
        </li>`,
    )}
  </ul>`;

/**
 * A refusal is shown in the dialog, which keeps what was typed.
 * @param {{control: Control, perform: (answers: Record<string, string>) => Promise<void>, onClose: () => void}} props
 */
export function Confirm({ control, perform, onClose }) {
  const { question, effect, verb, grave, hash, asks = [] } = control;
  const [answers, setAnswers] = useState(() =>
    Object.fromEntries(asks.map(({ key, options }) => [key, control.answers?.[key] ?? options?.[0] ?? ""])),
  );
  const bind = binder(answers, setAnswers);
  const action = useAction(() => perform(answers).then(onClose));
  return html`
    <${Dialog} title=${question} onClose=${onClose}>
      <${Form} onSubmit=${action.run}>
        <p>${effect}</p>
        ${hash && html`<${SecretHash} hash=${hash} />`}
        ${asks.map((each) => html`<${each.options ? Select : Input} ...${each} ...${bind(each.key)} />`)}
        <${Problem} error=${action.error} />
        <div class="form-actions">
          <${Button} onClick=${onClose}>Cancel<//>
          <${Button} kind=${grave ? "danger" : "primary"} type="submit" busy=${action.busy}>${verb}<//>
        </div>
      <//>
    <//>`;
}
