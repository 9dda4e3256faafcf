/** Overriding a rule set's rules. */

import { Checkbox, Input, Select } from "../../components/forms.js";
import { binder } from "../../lib/editing.js";
import { words } from "../../lib/format.js";
import { html } from "../../lib/ui.js";
import { asTyped } from "./settings.js";

/** @typedef {{hint?: string, options?: string[]}} Help */

/**
 * By game and rule. A plugin's rules go by their names alone.
 * @type {Record<string, Record<string, Help>>}
 */
const HELP = {
  split: {
    items: { hint: "The kinds of thing in the pool." },
    min_count: { hint: "The fewest of each kind." },
    max_count: { hint: "The most of each kind." },
    max_objects: { hint: "The most things in the whole pool." },
    min_value: { hint: "The least that one thing is worth." },
    max_value: { hint: "The most that one thing is worth." },
    total_value: { hint: "What the pool is worth to each side." },
    rounds: { hint: "Each side moves once in a round." },
    end_chance: { hint: "From 0 to 1: the chance of a sudden end after a round." },
    end_from_round: { hint: "The first round that can end suddenly." },
    final_offer: { hint: "The last move can only accept or reject." },
    messages: { hint: "Bots may talk to each other." },
    scoring: { hint: "A share of the pool's worth, or raw points.", options: ["share", "points"] },
    no_deal: { hint: "What each side scores with no deal." },
    no_deal_per_item: { hint: "Added to that for each item." },
  },
  council: {
    disclosure: { hint: "The mediator sees all secrets, or only the debate.", options: ["full", "debate"] },
    options: { hint: "For each issue." },
    quorum: { hint: "The votes that a plan needs. None means all." },
    vetoes: { hint: "How many parties hold one." },
  },
};

/**
 * @param {import("../../lib/editing.js").Editor<Record<string, string | boolean>>
 *   & {ruleSet: import("../../lib/types.js").RuleSet}} props
 */
export function Rules({ ruleSet: { game, rules }, value, onChange }) {
  const bind = binder(value, onChange);
  /** @param {string} name */
  function field(name) {
    const help = HELP[game]?.[name];
    const Control = typeof rules[name] === "boolean" ? Checkbox : help?.options ? Select : Input;
    return html`
      <${Control} key=${name} label=${words(name)} placeholder="None" ...${help} ...${bind(name)}
        value=${value[name] ?? asTyped(rules[name])} />`;
  }
  // `fixed` is the server's own note that a scenario was supplied.
  const names = Object.keys(rules).filter((name) => name !== "fixed");
  return html`<div class="fields roomy rules">${names.map(field)}</div>`;
}
