/** Money and constraints in words. */

import { number } from "/static/kit.js";

/** @import { Constraints } from "./types.js" */

/** Those of wording.py. */
const CAPITALS = new Set("ac a/c tv gf df bbq dj ev usb hdmi ram ssd gb 4k b&b".split(" "));

/** @param {string} term It is kept in lower case, and "ac" is read as "AC". */
export const shown = (term) =>
  term
    .replace(/\b(?=(?:mon|tues|wednes|thurs|fri|satur|sun)day)./g, (initial) => initial.toUpperCase())
    .replace(/[\p{L}\d/&]+/gu, (word) => (CAPITALS.has(word) ? word.toUpperCase() : word));

/** @type {(amount: number, currency: string | null) => string} */
export const money = (amount, currency) =>
  currency && /^[A-Za-z]{3}$/.test(currency)
    ? amount.toLocaleString("en", { style: "currency", currency, minimumFractionDigits: amount % 1 ? 2 : 0 })
    : `${number(amount)} ${currency ?? ""}`.trim();

/** @type {(kind: string, value: string | number, currency: string | null) => string} */
export function demand(kind, value, currency) {
  if (kind === "limit" || kind === "figure") return `Needs ${value}`;
  if (typeof value === "string") return `${kind === "reject" ? "Rules out" : "Must have"} ${shown(value)}`;
  if (kind === "threshold") return `A score of at least ${number(value)}`;
  return `${kind === "budget_max" ? "At most" : "At least"} ${money(value, currency)}`;
}

/** @type {(constraints: Constraints, costsCurrency?: string | null) => string[]} */
export function wishesOf(constraints, costsCurrency = null) {
  const { budget_min, budget_max, must_have, reject, preferences, flexibility } = constraints;
  const currency = constraints.currency ?? costsCurrency;
  const period = constraints.budget_period ? ` a ${constraints.budget_period}` : "";
  const hasFloor = budget_min !== null && !constraints.budget_min_is_soft;
  const corrections = Object.values(constraints.corrections ?? {}).flatMap(Object.entries);
  return [
    ...(hasFloor ? [demand("budget_min", budget_min, currency)] : []),
    ...(budget_max === null ? [] : [demand("budget_max", budget_max, currency) + period]),
    ...must_have.map((term) => demand("must_have", term, currency)),
    ...reject.map((term) =>
      constraints.allergies?.includes(term) ? `Allergic to ${term}` : demand("reject", term, currency),
    ),
    ...(constraints.limits ?? []).flatMap(({ what, at_least, at_most, unit }) =>
      Object.entries({ "At least": at_least, "At most": at_most }).flatMap(([bound, end]) =>
        end === null ? [] : `${bound} ${number(end)} ${unit ? `${unit} (${what})` : what}`,
      ),
    ),
    ...corrections.map(([option, suits]) => `${suits ? "Is fine with" : "Rules out"} ${option}`),
    ...preferences.map((term) => `Would like ${shown(term)}`),
    ...(flexibility ? [`Is ${flexibility}`] : []),
  ];
}
