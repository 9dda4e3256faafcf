/** Numbers and words as people read them. */

export const NOTHING = "–";

/** @param {string} text */
const withMinus = (text) => text.replace(/^-(?=[0.]*$)/, "").replace("-", "−");

/** @param {number | null | undefined} value */
export const score = (value, digits = 3) =>
  value == null ? NOTHING : withMinus(value.toFixed(Math.abs(value) >= 10 ? Math.min(digits, 1) : digits));

/**
 * For points that may be whole numbers or shares of 1.
 * @param {number | null | undefined} value
 */
export const amount = (value) =>
  value == null
    ? NOTHING
    : withMinus(value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 10 ? 3 : 1 }));

/** @param {number} value */
export const number = (value) => withMinus(value.toLocaleString("en", { maximumFractionDigits: 2 }));

/** @param {number | null | undefined} share */
export const percent = (share) => (share == null ? NOTHING : `${withMinus((share * 100).toFixed(0))}%`);

/** @type {(count: number, one: string, many?: string) => string} */
export const plural = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.round(seconds);
  if (whole < 90) return `${whole} s`;
  const minutes = Math.round(whole / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {number} epochSeconds */
export const moment = (epochSeconds) =>
  new Date(epochSeconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * `no_deal` becomes `No deal`.
 * @param {string} identifier
 */
export const words = (identifier) => capitalised(identifier.replaceAll("_", " "));

/**
 * The server's messages start in lower case and have no full stop.
 * @param {string} text
 */
export const sentence = (text) => capitalised(text) + (/[.!?]$/.test(text) ? "" : ".");

/** @param {string} text */
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {import("./types.js").Summary} tournament */
export const titleOf = ({ id, title, kind }) => title || (kind === "practice" ? "Practice" : id);

/**
 * With the id where another in the list has the same title, as the weeks of a course may.
 * @type {(tournament: import("./types.js").Summary, all: import("./types.js").Summary[]) => string}
 */
export const titleAmong = (tournament, all) => {
  const { id, title } = tournament;
  const isShared = title && all.some((other) => other.title === title && other.id !== id);
  return isShared ? `${title} (${id})` : titleOf(tournament);
};
