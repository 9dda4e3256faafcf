/** One person's constraints, as fields that can be corrected. */

import { Button, Input, Select } from "../../components/forms.js";
import { Notice } from "../../components/states.js";
import { binder } from "../../lib/editing.js";
import { html } from "../../lib/ui.js";

/** @import { Editor } from "../../lib/editing.js" */
/** @import { Wishes } from "./draft.js" */

export const CURRENCY = { pattern: "[A-Za-z]{3}", maxlength: 3, title: "Three letters, such as USD or INR" };
const AMOUNT = { type: "number", min: 0, step: "any", placeholder: "No limit" };
/** @type {["must_have" | "reject" | "preferences", string][]} */
const LISTS = [
  ["must_have", "Must have"],
  ["reject", "Rules out"],
  ["preferences", "Would like"],
];
const FLEXIBILITIES = [
  ["", "Didn't say"],
  ["rigid", "Holds out"],
  ["moderate", "Meets halfway"],
  ["flexible", "Easygoing"],
];

/** @param {Editor<Wishes>} props */
export function WishFields({ value: wishes, onChange }) {
  const bind = binder(wishes, onChange);
  return html`
    ${wishes.unparsed.map((clause) => html`<${Unparsed} key=${clause} clause=${clause} value=${wishes} onChange=${onChange} />`)}
    <div class="wish-figures">
      <${Input} label="Spends at most" ...${AMOUNT} ...${bind("budget_max")} />
      <${Input} label="Spends at least" ...${AMOUNT} ...${bind("budget_min")} />
      <${Input} label="Currency" ...${CURRENCY} placeholder="Any" ...${bind("currency")} />
      <${Select} label="In debate" options=${FLEXIBILITIES} ...${bind("flexibility")} />
    </div>
    <div class="wish-lists">
      ${LISTS.map(([key, label]) => html`<${Input} label=${label} placeholder="Nothing" dir="auto" ...${bind(key)} />`)}
    </div>`;
}

/** @param {Editor<Wishes> & {clause: string}} props */
function Unparsed({ clause, value: wishes, onChange }) {
  const settled = { ...wishes, unparsed: wishes.unparsed.filter((each) => each !== clause) };
  /** @param {(typeof LISTS)[number][0]} key */
  const fileUnder = (key) =>
    onChange({ ...settled, [key]: [wishes[key], clause].filter(Boolean).join(", ") });
  return html`
    <${Notice} tone="warn">
      <p><b>Not understood: <q dir="auto">${clause}</q></b></p>
      <p class="hint">The plan will ignore it, unless you put it in a list and trim it to the thing itself.</p>
      <div class="row filing">
        ${LISTS.map(([key, label]) => html`<${Button} icon="plus" onClick=${() => fileUnder(key)}>${label}<//>`)}
        <${Button} kind="quiet" onClick=${() => onChange(settled)}>Leave it out<//>
      </div>
    <//>`;
}
