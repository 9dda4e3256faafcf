/** A mediation's request as the form holds it: every value as it was typed. */

import { itemsOf, numberOrNull } from "/static/lib/editing.js";
import { constraintsFrom, wishesFrom } from "./reading.js";

/** @import { ByOption } from "/static/games/council/types.js" */
/** @import { Reading } from "./reading.js" */
/** @import { Request } from "./types.js" */

/**
 * The optional fields are missing from a draft that an earlier version stored.
 * @typedef {object} Person
 * @property {string} name
 * @property {string} description
 * @property {string} words
 * @property {boolean} veto
 * @property {Reading | null} reading
 * @property {ByOption<boolean>} [corrections] From the grid.
 * @property {ByOption<number> | null} [scores] The form has no field for these, and only carries them along.
 * @property {number | null} [threshold]
 */
/** @typedef {typeof NEW_OPTION} Option */
/** @typedef {typeof NEW_ISSUE} Issue */
/** @typedef {typeof BLANK} Draft */

/** @type {Person} */
export const NEW_PERSON = { name: "", description: "", words: "", veto: false, reading: null };
export const NEW_OPTION = { name: "", cost: "", tags: "" };
export const NEW_ISSUE = { name: "", options: [NEW_OPTION, NEW_OPTION], estimated: false };
export const BLANK = {
  context: "",
  people: [NEW_PERSON, NEW_PERSON],
  issues: /** @type {Issue[]} */ ([]),
  currency: "",
  aliases: {},
  quorum: "",
  rounds: "2",
  disclosure: "full",
  /** The mediation that it last began, or was opened from. */
  mediation: "",
};

/** @type {(request: Request, mediation: string) => Draft} */
export function draftFrom({ stakeholders, issues, currency, quorum, rounds, ...request }, mediation) {
  const draft = {
    ...BLANK,
    ...request,
    issues: (issues ?? []).map(({ name, options, estimated = false }) => ({
      name,
      estimated,
      options: options.map(({ name, cost, tags = [] }) => {
        return { name, cost: String(cost ?? ""), tags: tags.join(", ") };
      }),
    })),
    currency: currency ?? "",
    quorum: String(quorum ?? ""),
    rounds: String(rounds),
    mediation,
  };
  const options = optionsOf(draft);
  const people = stakeholders.map(({ constraints, ...person }) => {
    if (typeof constraints === "string" || !constraints) return { ...person, reading: null };
    const reading = { words: person.words, options, wishes: wishesFrom(constraints) };
    return { ...person, reading, corrections: constraints.corrections };
  });
  return { ...draft, people };
}

/** @param {Draft} draft */
export const issuesFrom = ({ issues }) =>
  issues.map(({ name, options, estimated }) => ({
    name: name.trim(),
    estimated,
    options: options
      .filter((option) => option.name.trim())
      .map(({ name, cost, tags }) => ({ name: name.trim(), cost: numberOrNull(cost), tags: itemsOf(tags) })),
  }));

/**
 * All that the reading of a person's words depends on, as text that can be compared.
 * @param {Draft} draft
 */
export const optionsOf = (draft) =>
  JSON.stringify(
    issuesFrom(draft).map(({ name, options }) => [name, options.map((each) => [each.name, each.tags])]),
  );

/** @type {(draft: Draft) => Request} */
export function requestFrom(draft) {
  const issues = issuesFrom(draft);
  /** @type {<T>(given?: ByOption<T>) => ByOption<T>} What is given for an option that is gone is left out. */
  const current = (given = {}) =>
    Object.fromEntries(
      issues
        .map(({ name, options }) => {
          const kept = Object.entries(given[name] ?? {}).filter(([key]) =>
            options.some((each) => each.name === key),
          );
          return [name, Object.fromEntries(kept)];
        })
        .filter(([, kept]) => Object.keys(kept).length > 0),
    );
  return {
    context: draft.context,
    stakeholders: draft.people.map(({ name, reading, corrections, scores, ...person }) => ({
      ...person,
      name: name.trim(),
      scores: scores && current(scores),
      constraints: reading ? constraintsFrom(reading.wishes, current(corrections)) : person.words,
    })),
    issues,
    currency: draft.currency.trim() || null,
    aliases: draft.aliases,
    quorum: numberOrNull(draft.quorum),
    rounds: Number(draft.rounds),
    disclosure: draft.disclosure,
  };
}
