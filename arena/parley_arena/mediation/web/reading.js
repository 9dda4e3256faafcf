/** What was understood from a person's words, and keeping their corrections when the words are read again. */

import { shown } from "/static/games/council/wording.js";
import { itemsOf, numberOrNull } from "/static/lib/editing.js";

/** @import { ByOption, Constraints } from "/static/games/council/types.js" */
/** @import { Extraction } from "./types.js" */

/** @typedef {ReturnType<typeof wishesFrom>} Wishes */
/**
 * @typedef {object} Reading
 * @property {string} words
 * @property {string} [options] What they were read against.
 * @property {Wishes} wishes With any corrections.
 * @property {Wishes} [asRead] Missing, with the two below, unless this form had the words read.
 * @property {boolean} [byModel]
 * @property {string | null} [notice]
 */

const LISTS = /** @type {const} */ (["must_have", "allergies", "reject", "preferences"]);
const VALUES = /** @type {const} */ ([
  "budget_min",
  "budget_max",
  "budget_min_is_soft",
  "budget_is_total",
  "currency",
  "flexibility",
]);

/** @param {string[]} terms */
const listOf = (terms) => terms.map(shown).join(", ");

/** @param {Constraints} constraints */
export const wishesFrom = ({ allergies = [], guesses = [], asides = [], ...constraints }) => ({
  budget_min: String(constraints.budget_min ?? ""),
  budget_max: String(constraints.budget_max ?? ""),
  budget_min_is_soft: Boolean(constraints.budget_min_is_soft),
  budget_is_total: Boolean(constraints.budget_is_total),
  currency: constraints.currency ?? "",
  must_have: listOf(constraints.must_have),
  allergies: listOf(allergies),
  reject: listOf(constraints.reject.filter((term) => !allergies.includes(term))),
  preferences: listOf(constraints.preferences),
  flexibility: constraints.flexibility ?? "",
  unparsed: constraints.unparsed,
  guesses,
  asides,
});

/** @type {(wishes: Wishes, corrections?: ByOption<boolean>) => Constraints} */
export const constraintsFrom = (wishes, corrections = {}) => ({
  budget_min: numberOrNull(wishes.budget_min),
  budget_max: numberOrNull(wishes.budget_max),
  budget_min_is_soft: wishes.budget_min_is_soft,
  budget_is_total: wishes.budget_is_total,
  currency: wishes.currency.trim().toUpperCase() || null,
  must_have: itemsOf(wishes.must_have),
  allergies: itemsOf(wishes.allergies),
  reject: [...itemsOf(wishes.allergies), ...itemsOf(wishes.reject)],
  preferences: itemsOf(wishes.preferences),
  flexibility: wishes.flexibility || null,
  unparsed: wishes.unparsed,
  guesses: wishes.guesses.filter(({ clause }) => wishes.unparsed.includes(clause)),
  asides: wishes.asides,
  corrections,
});

/** @type {(person: import("./draft.js").Person, options: string) => boolean} */
export const isRead = ({ words, reading }, options) =>
  reading?.words === words && reading.options === options;

/**
 * @param {import("./draft.js").Person} person
 * @param {string} options
 * @param {(text: string) => Promise<Extraction>} read
 * @returns {Promise<Reading>}
 */
export async function readAgain({ words, reading: earlier }, options, read) {
  const { extractor, notice, ...constraints } = await read(words);
  const asRead = wishesFrom(constraints);
  const reading = { words, options, asRead, wishes: asRead, byModel: extractor !== "rules", notice };
  if (!earlier) return reading;
  const before = earlier.asRead ?? wishesFrom(await read(earlier.words));
  return { ...reading, wishes: withCorrections(asRead, before, earlier) };
}

/**
 * Whatever was changed by hand since `before` is changed again, unless the new words give another figure.
 * @type {(fresh: Wishes, before: Wishes, earlier: Reading) => Wishes}
 */
function withCorrections(fresh, before, { wishes: corrected, asRead }) {
  /** @type {(now: string[], was: string[], kept: string[]) => string[]} */
  function merged(now, was, kept) {
    // A reading from elsewhere may lack a need because it missed it, so that is not taken for a correction.
    const isRemoved = (/** @type {string} */ item) => asRead && was.includes(item) && !kept.includes(item);
    const added = kept.filter((item) => !was.includes(item));
    return [...new Set([...now.filter((item) => !isRemoved(item)), ...added])];
  }
  const lists = LISTS.map((key) => {
    const [now, was, kept] = [fresh, before, corrected].map((wishes) => itemsOf(wishes[key] ?? ""));
    return [key, merged(now, was, kept).join(", ")];
  });
  const values = VALUES.filter((key) => fresh[key] === before[key] && (asRead || corrected[key]));
  return {
    ...fresh,
    ...Object.fromEntries([...lists, ...values.map((key) => [key, corrected[key]])]),
    unparsed: merged(fresh.unparsed, before.unparsed, corrected.unparsed),
    asides: merged(fresh.asides, before.asides ?? [], corrected.asides ?? []),
  };
}
