/** A new tournament's settings, as a form holds them and as the server takes them. */

import { folded, itemsOf, numberOrNull } from "../../lib/editing.js";

/** @import { Catalog } from "../../lib/types.js" */

export const BLANK = {
  title: "",
  /** Made from the title until the host types one. */
  id: /** @type {string | null} */ (null),
  game: "challenge",
  /** Only those that the host has touched, as typed. */
  rules: /** @type {Record<string, string | boolean>} */ ({}),
  format: "round_robin",
  matches_per_pair: "10",
  challengers: "",
  finalists: "0",
  house: /** @type {string[]} */ ([]),
  move_seconds: "",
  bank_seconds: "0",
  absent_seconds: "",
  pace_seconds: "0",
  concurrency: "1000",
  closed: false,
  blind: false,
  prompts: false,
  people: false,
  scenario: /** @type {unknown} */ (null),
  uploads: false,
  prompt_length: "2000",
  uploads_per_day: "5",
  ladder_matches: "500",
  closes_at: "",
  entry_code: "",
  names_per_token: "10",
};

/** @typedef {typeof BLANK} Draft */

/** @param {Draft} draft */
export const idOf = ({ id, title }) => id ?? (folded(title).match(/[a-z0-9]+/g) ?? []).join("-").slice(0, 64);

/** @type {(draft: Draft, catalog: Catalog) => import("../../lib/types.js").RuleSet} */
export const ruleSetOf = ({ game }, { rule_sets }) =>
  rule_sets.find(({ name }) => name === game) ?? rule_sets[0];

/**
 * Which settings mean anything for the chosen format.
 * @param {Draft} draft
 * @param {Catalog} catalog
 */
export const relevant = (draft, catalog) => ({
  schedule: draft.format !== "pairs" && !catalog.formats.find(({ name }) => name === draft.format)?.endless,
  ladder: Boolean(catalog.formats.find(({ name }) => name === draft.format)?.endless),
  challengers: draft.format === "gauntlet",
});

/** @type {(draft: Draft, catalog: Catalog) => object} */
export function settingsOf(draft, catalog) {
  const [ruleSet, uses] = [ruleSetOf(draft, catalog), relevant(draft, catalog)];
  const rules = Object.entries(draft.rules).map(([name, typed]) => [
    name,
    ruleOf(typed, ruleSet.rules[name]),
  ]);
  return {
    ...draft,
    id: idOf(draft),
    game: ruleSet.name,
    rules: Object.fromEntries(rules),
    matches_per_pair: uses.schedule || uses.ladder ? Number(draft.matches_per_pair) : undefined,
    finalists: uses.schedule || uses.ladder ? Number(draft.finalists) : 0,
    prompt_length: Number(draft.prompt_length),
    uploads_per_day: Number(draft.uploads_per_day),
    ladder_matches: Number(draft.ladder_matches),
    closes_at: uses.ladder ? withOffset(draft.closes_at) : null,
    entry_code: (!draft.closed && !draft.people && draft.entry_code.trim()) || null,
    names_per_token: Number(draft.names_per_token),
    challengers: uses.challengers ? itemsOf(draft.challengers, /\n/) : [],
    move_seconds: numberOrNull(draft.move_seconds) ?? undefined,
    bank_seconds: Number(draft.bank_seconds),
    absent_seconds: numberOrNull(draft.absent_seconds),
    pace_seconds: Number(draft.pace_seconds),
    concurrency: Number(draft.concurrency),
  };
}

/** @param {string} typed A date and time in this computer's zone, or nothing. */
export const withOffset = (typed) => (typed ? new Date(typed).toISOString() : null);

/** @param {unknown} rule */
export function asTyped(rule) {
  if (typeof rule === "boolean" || typeof rule === "string") return rule;
  return isWordList(rule) ? rule.join(", ") : rule === null ? "" : JSON.stringify(rule);
}

/**
 * A plugin's rules can be anything, so the default says how to read what was typed.
 * @type {(typed: string | boolean, standard: unknown) => unknown}
 */
function ruleOf(typed, standard) {
  if (typeof typed === "boolean" || typeof standard === "string") return typed;
  if (isWordList(standard)) return itemsOf(typed);
  try {
    return JSON.parse(typed.trim() || "null");
  } catch {
    // The server's refusal names the rule and says what it takes.
    return Number.isNaN(Number(typed)) ? typed : Number(typed);
  }
}

/** @type {(rule: unknown) => rule is string[]} */
const isWordList = (rule) => Array.isArray(rule) && rule.every((item) => typeof item === "string");
