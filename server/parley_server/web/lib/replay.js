/** A match as it stood earlier. */

/** @import { Match } from "./types.js" */

/**
 * The match after `step` entries of its history. The scenario stays, if it has been revealed.
 * @param {Match} match
 * @param {number} step
 * @returns {Match}
 */
export function matchAt(match, step) {
  if (step >= match.history.length) return match;
  // Where seats move at once, entries and turns don't pair up, and nobody is shown to move.
  const next = /** @type {{seat?: string} | null} */ (match.history[step])?.seat;
  return {
    ...match,
    history: match.history.slice(0, step),
    ending: null,
    scores: null,
    waiting: next && next in match.seats ? { [next]: null } : {},
  };
}

/**
 * How long a person needs to take in the latest entry, in milliseconds.
 * @param {Match} match
 */
export function readingTime({ history }) {
  if (history.length === 0) return 1_200;
  const { message } = /** @type {{message?: unknown}} */ (history.at(-1) ?? {});
  return 1_400 + Math.min(typeof message === "string" ? message.length * 25 : 0, 5_000);
}
