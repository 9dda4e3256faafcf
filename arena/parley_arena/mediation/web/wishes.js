/** One person's constraints, as fields to change in a what-if. */

import { Input, Select } from "/static/components/forms.js";
import { shown } from "/static/games/council/wording.js";
import { binder, editable, itemsOf, numberOrNull } from "/static/lib/editing.js";
import { html } from "/static/lib/ui.js";

/** @import { Constraints } from "/static/games/council/types.js" */
/** @import { Editor } from "/static/lib/editing.js" */
/** @typedef {ReturnType<typeof wishesFrom>} Wishes */

export const CURRENCY = { pattern: "[A-Za-z]{3}", maxlength: 3, title: "Three letters, such as USD or INR" };
const AMOUNT = { type: "number", min: 0, step: "any", placeholder: "No limit" };
const LISTS = /** @type {const} */ ([
  ["must_have", "Must have"],
  ["allergies", "Allergic to"],
  ["reject", "Rules out"],
  ["preferences", "Would like"],
]);
const FLEXIBILITIES = [
  ["", "Didn't say"],
  ["rigid", "Holds out"],
  ["moderate", "Meets halfway"],
  ["flexible", "Easygoing"],
];

/** @param {string[]} terms */
const listOf = (terms) => terms.map(shown).join(", ");

/** @param {Constraints} constraints */
export const wishesFrom = ({ allergies = [], limits = [], ...constraints }) => ({
  budget_min: String(constraints.budget_min ?? ""),
  budget_max: String(constraints.budget_max ?? ""),
  currency: constraints.currency ?? "",
  must_have: listOf(constraints.must_have),
  allergies: listOf(allergies),
  reject: listOf(constraints.reject.filter((term) => !allergies.includes(term))),
  preferences: listOf(constraints.preferences),
  flexibility: constraints.flexibility ?? "",
  limits: limits.map((each) => ({
    ...each,
    at_least: String(each.at_least ?? ""),
    at_most: String(each.at_most ?? ""),
  })),
});

/** @type {(constraints: Constraints, wishes: Wishes) => Constraints} */
export const withWishes = (constraints, wishes) => ({
  ...constraints,
  budget_min: numberOrNull(wishes.budget_min),
  budget_max: numberOrNull(wishes.budget_max),
  currency: wishes.currency.trim().toUpperCase() || null,
  must_have: itemsOf(wishes.must_have),
  allergies: itemsOf(wishes.allergies),
  reject: [...itemsOf(wishes.allergies), ...itemsOf(wishes.reject)],
  preferences: itemsOf(wishes.preferences),
  flexibility: wishes.flexibility || null,
  limits: wishes.limits
    .filter(({ at_least, at_most }) => at_least || at_most)
    .map((each) => ({ ...each, at_least: numberOrNull(each.at_least), at_most: numberOrNull(each.at_most) })),
});

/** @param {Editor<Wishes>} props */
export function WishFields({ value: wishes, onChange }) {
  const bind = binder(wishes, onChange);
  /** @param {Editor<Wishes["limits"][0]>} limit */
  const ends = ({ value, onChange }) =>
    /** @type {const} */ (["at_least", "at_most"]).map(
      (end) =>
        html`<${Input} label=${`${value.what}: ${end.replace("_", " ")} ${value.unit ?? ""}`} ...${AMOUNT} ...${binder(value, onChange)(end)} />`,
    );
  return html`
    <div class="wish-figures">
      <${Input} label="Spends at most" ...${AMOUNT} ...${bind("budget_max")} />
      <${Input} label="Spends at least" ...${AMOUNT} ...${bind("budget_min")} />
      <${Input} label="Currency" ...${CURRENCY} placeholder="Any" ...${bind("currency")} />
      <${Select} label="In debate" options=${FLEXIBILITIES} ...${bind("flexibility")} />
      ${editable(wishes.limits, bind("limits").onChange).map(ends)}
    </div>
    <div class="wish-lists">
      ${LISTS.map(([key, label]) => html`<${Input} label=${label} placeholder="Nothing" dir="auto" ...${bind(key)} />`)}
    </div>`;
}
