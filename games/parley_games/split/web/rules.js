/** What the pages work out from a match of `split`. */

import { number } from "/static/kit.js";

/**
 * @typedef {"A" | "B"} Seat
 * @typedef {Record<string, number>} Bundle
 * @typedef {Record<Seat, Bundle>} Division
 * @typedef {{seat: Seat, action: "propose" | "accept" | "reject", keep?: Bundle, message: string}} Entry
 * @typedef {{scoring: "share" | "points", messages: boolean, final_offer: boolean, end_chance: number,
 *   end_from_round: number}} Rules
 * @typedef {{pool: Bundle, rounds: number, no_deal: number, rules: Rules}} Setup
 * @typedef {Partial<Record<Seat, Bundle>>} KnownValues
 * @typedef {import("/static/lib/types.js").Match<Setup, Entry, {values: Record<Seat, Bundle>, last_round?: number}>} SplitMatch
 */

/** @type {Seat[]} */
export const SEATS = ["A", "B"];

const SINGULARS = new Map(Object.entries({ books: "book", hats: "hat", balls: "ball" }));

/** @type {(bundle: Bundle, count: (item: string, count: number) => number) => Bundle} */
const mapBundle = (bundle, count) =>
  Object.fromEntries(Object.entries(bundle).map(([item, each]) => [item, count(item, each)]));

/** @type {(values: Bundle, bundle: Bundle) => number} */
export const worth = (values, bundle) =>
  Object.entries(bundle).reduce((sum, [item, count]) => sum + values[item] * count, 0);

/** @type {(values: Bundle, pool: Bundle) => Bundle} */
export const wanted = (values, pool) => mapBundle(pool, (item, count) => (values[item] > 0 ? count : 0));

/** @type {(pool: Bundle, proposer: Seat, keep: Bundle) => Division} */
export function divide(pool, proposer, keep) {
  const rest = mapBundle(pool, (item, count) => count - keep[item]);
  return proposer === "A" ? { A: keep, B: rest } : { A: rest, B: keep };
}

/**
 * The latest proposal, which a rejection leaves on the table.
 * @param {SplitMatch} match
 */
export function standingOffer({ setup, history }) {
  const entry = history.findLast(({ keep }) => keep);
  return entry?.keep ? { proposer: entry.seat, division: divide(setup.pool, entry.seat, entry.keep) } : null;
}

/** @param {number} turn Its place in the history. */
export const roundOf = (turn) => Math.floor(turn / 2) + 1;

/** @type {(item: string, count: number) => string} */
export const noun = (item, count) => (count === 1 && SINGULARS.get(item)) || item;

/** @param {Bundle} bundle */
export const inWords = (bundle) =>
  Object.entries(bundle)
    .filter(([, count]) => count > 0)
    .map(([item, count]) => `${number(count)} ${noun(item, count)}`)
    .join(", ") || "nothing";

/** @param {Division} division */
export const whoGetsWhat = (division) =>
  SEATS.map((seat) => `${seat} gets ${inWords(division[seat])}`).join("; ");
