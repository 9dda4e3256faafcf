/** A mediation's request as the form holds it: every value as it was typed. */

import { itemsOf, numberOrNull } from "../../lib/editing.js";

/** @import { Constraints } from "/static/games/council/types.js" */
/** @import { Request } from "./types.js" */

/** @typedef {ReturnType<typeof wishesFrom>} Wishes */
/** @typedef {{words: string, wishes: Wishes, byModel: boolean, notice: string | null}} Reading */
/** @typedef {{name: string, description: string, words: string, veto: boolean, reading: Reading | null}} Person */
/** @typedef {typeof NEW_OPTION} Option */
/** @typedef {typeof NEW_ISSUE} Issue */
/** @typedef {typeof BLANK} Draft */

/** @type {Person} */
export const NEW_PERSON = { name: "", description: "", words: "", veto: false, reading: null };
export const NEW_OPTION = { name: "", cost: "", tags: "" };
export const NEW_ISSUE = { name: "", options: [NEW_OPTION, NEW_OPTION] };
export const BLANK = {
  context: "",
  people: [NEW_PERSON, NEW_PERSON],
  issues: /** @type {Issue[]} */ ([]),
  currency: "",
  aliases: {},
  quorum: "",
  rounds: "2",
  disclosure: "full",
};

/** @type {(request: Request) => Draft} */
export const draftFrom = ({
  context,
  stakeholders,
  issues,
  currency,
  aliases,
  quorum,
  rounds,
  disclosure,
}) => ({
  context,
  people: stakeholders.map(({ name, description, constraints, veto }) => {
    return { name, description, veto, words: String(constraints ?? ""), reading: null };
  }),
  issues: (issues ?? []).map(({ name, options }) => ({
    name,
    options: options.map(({ name, cost, tags = [] }) => ({
      name,
      cost: String(cost ?? ""),
      tags: tags.join(", "),
    })),
  })),
  currency: currency ?? "",
  aliases,
  quorum: String(quorum ?? ""),
  rounds: String(rounds),
  disclosure,
});

/** @type {(draft: Draft) => Request} */
export const requestFrom = ({ people, issues, ...draft }) => ({
  ...draft,
  stakeholders: people.map(({ name, description, veto, words, reading }) => {
    return {
      name: name.trim(),
      description,
      veto,
      constraints: reading ? constraintsFrom(reading.wishes) : words,
    };
  }),
  issues: issues.map(({ name, options }) => ({
    name: name.trim(),
    options: options
      .filter((option) => option.name.trim())
      .map(({ name, cost, tags }) => ({ name: name.trim(), cost: numberOrNull(cost), tags: itemsOf(tags) })),
  })),
  currency: draft.currency.trim() || null,
  quorum: numberOrNull(draft.quorum),
  rounds: Number(draft.rounds),
});

/** @param {Constraints} constraints */
export const wishesFrom = (constraints) => ({
  budget_min: String(constraints.budget_min ?? ""),
  budget_max: String(constraints.budget_max ?? ""),
  currency: constraints.currency ?? "",
  must_have: constraints.must_have.join(", "),
  reject: constraints.reject.join(", "),
  preferences: constraints.preferences.join(", "),
  flexibility: constraints.flexibility ?? "",
  unparsed: constraints.unparsed,
});

/** @type {(wishes: Wishes) => Constraints} */
export const constraintsFrom = (wishes) => ({
  budget_min: numberOrNull(wishes.budget_min),
  budget_max: numberOrNull(wishes.budget_max),
  currency: wishes.currency.trim().toUpperCase() || null,
  must_have: itemsOf(wishes.must_have),
  reject: itemsOf(wishes.reject),
  preferences: itemsOf(wishes.preferences),
  flexibility: wishes.flexibility || null,
  unparsed: wishes.unparsed,
});
