/** One person's constraints, as fields that can be corrected. */

import { Button, Checkbox, Input, Select } from "/static/components/forms.js";
import { Notice } from "/static/components/states.js";
import { binder } from "/static/lib/editing.js";
import { html, useRef } from "/static/lib/ui.js";

/** @import { Editor } from "/static/lib/editing.js" */
/** @import { Wishes } from "./reading.js" */
/** @typedef {"must_have" | "allergies" | "reject" | "preferences"} List */

export const CURRENCY = { pattern: "[A-Za-z]{3}", maxlength: 3, title: "Three letters, such as USD or INR" };
const AMOUNT = { type: "number", min: 0, step: "any", placeholder: "No limit" };
/** @type {[List, string][]} */
const LISTS = [
  ["must_have", "Must have"],
  ["allergies", "Allergic to"],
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
  const lists = useRef(/** @type {HTMLElement | null} */ (null));
  /** @param {string} most */
  const setMost = (most) => onChange({ ...wishes, budget_max: most, budget_is_total: false });
  /** @type {(clause: string, list?: List) => void} */
  function settle(clause, list) {
    const filed = list && { [list]: [wishes[list], clause].filter(Boolean).join(", ") };
    const [unparsed, asides] = [wishes.unparsed, wishes.asides ?? []].map((all) =>
      all.filter((each) => each !== clause),
    );
    onChange({ ...wishes, ...filed, unparsed, asides });
    const field = lists.current?.querySelector(list ? `[name=${list}]` : "input");
    if (field instanceof HTMLElement) field.focus();
  }
  return html`
    ${wishes.unparsed.map((clause) => html`<${Unparsed} key=${clause} clause=${clause} settle=${settle} />`)}
    ${wishes.asides?.map((clause) => html`<${Aside} key=${clause} clause=${clause} settle=${settle} />`)}
    ${
      wishes.budget_is_total &&
      html`<${Notice} tone="warn">
        <p><b>Is ${wishes.budget_max} for one person?</b> It was given as a total. If it is shared, type one person's part.</p>
        <${Button} onClick=${() => setMost(wishes.budget_max)}>It is for one person<//>
      <//>`
    }
    <div class="wish-figures">
      <${Input} label="Spends at most" ...${AMOUNT} ...${bind("budget_max")} onChange=${setMost} />
      <${Input} label=${wishes.budget_min && wishes.budget_min_is_soft ? "Range starts at" : "Spends at least"} ...${AMOUNT} ...${bind("budget_min")} />
      <${Input} label="Currency" ...${CURRENCY} placeholder="Any" ...${bind("currency")} />
      <${Select} label="In debate" options=${FLEXIBILITIES} ...${bind("flexibility")} />
    </div>
    ${wishes.budget_min && html`<${Checkbox} label="Cheaper than that is fine too" ...${bind("budget_min_is_soft")} />`}
    <div class="wish-lists" ref=${lists}>
      ${LISTS.map(([key, label]) => html`<${Input} label=${label} name=${key} placeholder="Nothing" dir="auto" ...${bind(key)} />`)}
    </div>`;
}

/** @typedef {{clause: string, settle: (clause: string, list?: List) => void}} Unfiled */

/** @param {Unfiled} props */
function Unparsed(props) {
  return html`
    <${Notice} tone="warn">
      <p><b>Not understood: <q dir="auto">${props.clause}</q></b></p>
      <p class="hint">The plan will need checking until you leave this out, put it in a list and trim it to the thing itself, or mark its options Yes in the grid.</p>
      <${Filing} ...${props} />
    <//>`;
}

/** @param {Unfiled} props */
function Aside(props) {
  return html`
    <${Notice} tone="info">
      <p>Taken as a remark, and not as a need: <q dir="auto">${props.clause}</q></p>
      <${Filing} ...${props} />
    <//>`;
}

/** @param {Unfiled} props */
function Filing({ clause, settle }) {
  return html`
    <div class="row filing">
      ${LISTS.map(([key, label]) => html`<${Button} icon="plus" onClick=${() => settle(clause, key)}>${label}<//>`)}
      <${Button} kind="quiet" onClick=${() => settle(clause)}>Leave it out<//>
    </div>`;
}
