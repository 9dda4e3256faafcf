/** What the pages work out from a match of `bargain`. */

/**
 * @typedef {"A" | "B"} Seat
 * @typedef {Record<Seat, number>} Pair
 * @typedef {Record<string, string>} Deal
 * @typedef {Record<string, string[]>} Issues
 * @typedef {Record<string, Record<string, number>>} Points
 * @typedef {Partial<Record<Seat, Points>>} KnownPoints
 * @typedef {{seat: Seat, action: "propose" | "accept" | "reject" | "walk_away", deal?: Deal, message: string}} Entry
 * @typedef {{issues: Issues, roles: Partial<Record<Seat, string>>, rounds: number}} Setup
 * @typedef {{points: Record<Seat, Points>, reserve: Pair, discount: Pair, briefs?: Record<Seat, string>,
 *   name?: string}} Scenario
 * @typedef {import("/static/lib/types.js").Match<Setup, Entry, Scenario>} BargainMatch
 * @typedef {{seat: Seat, issues: Issues, points: Points, reserve: number, discount: number, round: number,
 *   rounds: number, offer: Deal | null, history: Entry[], roles: Setup["roles"], brief: string,
 *   messages: boolean, their_points?: Points}} View
 */

/** @type {Seat[]} */
export const SEATS = ["A", "B"];

/** @type {(points: Points, deal: Deal) => number} */
export const worth = (points, deal) =>
  Object.entries(deal).reduce((sum, [issue, option]) => sum + points[issue][option], 0);

/** @type {(issues: Issues, points: Points) => Deal} */
export const bestDeal = (issues, points) =>
  Object.fromEntries(
    Object.entries(issues).map(([issue, options]) => [
      issue,
      options.reduce((best, option) => (points[issue][option] > points[issue][best] ? option : best)),
    ]),
  );

/**
 * The latest proposals, oldest first. It reads no further back than it must.
 * @param {Entry[]} history
 * @param {number} count
 */
export function latestOffers(history, count) {
  const offers = [];
  for (let turn = history.length - 1; turn >= 0 && offers.length < count; turn--) {
    const { seat, deal } = history[turn];
    if (deal) offers.unshift({ turn, seat, deal });
  }
  return offers;
}

/** @param {number} turn Its place in the history. */
export const roundOf = (turn) => Math.floor(turn / 2) + 1;

/** @type {(setup: {roles: Setup["roles"]}, seat: Seat) => string} */
export const roleOf = ({ roles }, seat) => roles[seat] ?? seat;

/**
 * With three decimals, since many scenarios' points add up to 1.
 * @param {number} value
 */
export const figure = (value) =>
  value.toLocaleString("en", { maximumFractionDigits: 3, signDisplay: "negative" }).replace("-", "−");

/** @param {number} value */
export const inPoints = (value) => `${figure(value)} ${value === 1 ? "point" : "points"}`;

/** @param {Deal} deal */
export const inWords = (deal) =>
  Object.entries(deal)
    .map(([issue, option]) => `${issue}: ${option}`)
    .join("; ");
