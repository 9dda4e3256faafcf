/** The organiser's form: every value as it was typed. */

import { wishesOf } from "/static/games/council/wording.js";
import { itemsOf, numberOrNull } from "/static/lib/editing.js";

/** @import { Choices, Request } from "./types.js" */

/** @typedef {typeof NEW_PERSON} Person */
/** @typedef {typeof NEW_OPTION} Option */
/** @typedef {typeof NEW_ISSUE} Issue */
/** @typedef {typeof BLANK} Draft */

export const NEW_PERSON = { name: "", description: "", words: "", veto: false };
export const NEW_OPTION = { key: "", name: "", cost: "", tags: "" };
export const NEW_ISSUE = { name: "", options: [NEW_OPTION, NEW_OPTION], estimated: false };
export const BLANK = {
  context: "",
  people: /** @type {Person[]} */ ([]),
  issues: [NEW_ISSUE],
  currency: "",
  aliases: {},
  quorum: "",
  rounds: "2",
  disclosure: "full",
};

/** @type {(request: Choices & Partial<Request>) => Draft} */
export const draftFrom = ({
  context,
  stakeholders = [],
  issues,
  currency,
  aliases,
  quorum,
  rounds,
  disclosure,
}) => ({
  context,
  people: stakeholders.map(({ name, description, words, veto, constraints }) => ({
    name,
    description,
    veto,
    words: words || (constraints && typeof constraints === "object" ? wishesOf(constraints).join(". ") : ""),
  })),
  issues: (issues ?? []).map(({ name, options, estimated = false }) => ({
    name,
    estimated,
    options: options.map(({ key = "", name, cost, tags = [] }) => {
      return { key, name, cost: String(cost ?? ""), tags: tags.join(", ") };
    }),
  })),
  currency: currency ?? "",
  aliases,
  quorum: String(quorum ?? ""),
  rounds: String(rounds),
  disclosure,
});

/** @type {(draft: Draft) => Choices} */
export const choicesFrom = ({ context, issues, currency, aliases, quorum, rounds, disclosure }) => ({
  context,
  issues: issues.map(({ name, options, estimated }) => ({
    name: name.trim(),
    estimated,
    options: options
      .filter((option) => option.name.trim())
      .map(({ key, name, cost, tags }) => ({
        key,
        name: name.trim(),
        cost: numberOrNull(cost),
        tags: itemsOf(tags),
      })),
  })),
  currency: currency.trim() || null,
  aliases,
  quorum: numberOrNull(quorum),
  rounds: Number(rounds),
  disclosure,
});
