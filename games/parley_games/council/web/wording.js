/** Money and constraints in words. */

import { number } from "/static/kit.js";

/** @import { Constraints } from "./types.js" */

/** @type {(amount: number, currency: string | null) => string} */
export const money = (amount, currency) =>
  currency && /^[A-Za-z]{3}$/.test(currency)
    ? amount.toLocaleString("en", { style: "currency", currency, minimumFractionDigits: amount % 1 ? 2 : 0 })
    : `${number(amount)} ${currency ?? ""}`.trim();

/** @type {(kind: string, value: string | number, currency: string | null) => string} */
export function demand(kind, value, currency) {
  if (typeof value === "string") return `${kind === "reject" ? "Rules out" : "Must have"} ${value}`;
  if (kind === "threshold") return `A score of at least ${number(value)}`;
  return `${kind === "budget_max" ? "At most" : "At least"} ${money(value, currency)}`;
}

/** @type {(constraints: Constraints) => string[]} */
export const wishesOf = ({
  budget_min,
  budget_max,
  currency,
  must_have,
  reject,
  preferences,
  flexibility,
}) => [
  ...(budget_min === null ? [] : [demand("budget_min", budget_min, currency)]),
  ...(budget_max === null ? [] : [demand("budget_max", budget_max, currency)]),
  ...must_have.map((term) => demand("must_have", term, currency)),
  ...reject.map((term) => demand("reject", term, currency)),
  ...preferences.map((term) => `Would like ${term}`),
  ...(flexibility ? [`Is ${flexibility}`] : []),
];
