/** The standings, with each mean drawn inside its 95% interval. */

import { number, percent, score } from "../lib/format.js";
import { botPage } from "../lib/links.js";
import { linear } from "../lib/scales.js";
import { html } from "../lib/ui.js";
import { Badge, Name } from "./badges.js";
import { Empty } from "./states.js";
import { Table } from "./table.js";

/** @import { Standing, Tournament } from "../lib/types.js" */

export const STANDINGS_KEY = "Bars are 95% intervals. ≈ marks a lead over the next row that is within noise.";

/**
 * Why the rows are in their order, which is not always that of the means.
 * @param {Tournament} tournament
 */
export const rankingRule = ({ ranking_notes }) =>
  ["Entrants are ranked by their mean score in a match.", ...ranking_notes].join(" ");

/**
 * @param {{tournament: Tournament, rows?: Standing[], pageSize?: number, forPrint?: boolean}} props
 *   `rows` picks some of them. `forPrint` writes each interval out, for where there is no pointer to show it.
 */
export function Standings({ tournament, rows = tournament.standings, pageSize = 15, forPrint }) {
  if (tournament.scores_hidden)
    return html`<${Empty} title="Scores are hidden until the end">They would give away the private values.<//>`;
  const all = tournament.standings;
  const place = linear(
    all.flatMap(({ low, mean, high }) => [low, mean, high]),
    [0, 100],
  );
  // One number of decimals down the column.
  const digits = all.some(({ mean }) => Math.abs(mean ?? 0) >= 10) ? 1 : 3;
  const hasRoles = all.some(({ role }) => role !== all[0].role);
  const connected = new Set(tournament.connected);
  const isInPlay = tournament.status !== "finished";

  /** @param {Standing} row */
  const entrant = ({ name, role, finalist, qualifying_mean, provisional }) => html`
    <span class="entrant">
      <${Name} name=${name} href=${tournament.id ? botPage(tournament.id, name) : undefined} />
      ${hasRoles && html`<${Badge}>${role}<//>`}
      ${finalist && html`<${Badge} tone="info">finalist<//><small class="hint qualified">qualified with ${score(qualifying_mean)}</small>`}
      ${provisional && html`<${Badge}>provisional<//>`}
      ${isInPlay && !connected.has(name) && html`<${Badge} tone="warn">away<//>`}
    </span>`;

  /** @type {import("./table.js").Column<Standing>} */
  const plainMean = {
    heading: "Plain mean",
    numeric: true,
    minor: true,
    cell: (row) => score(row.plain_mean, digits),
  };
  /** @type {import("./table.js").Column<Standing>[]} */
  const columns = [
    { heading: "Rank", class: "rank", cell: (row) => html`<${Rank} row=${row} />` },
    { heading: "Entrant", class: "wide", cell: entrant },
    { heading: "Mean", numeric: true, class: "mean", cell: ({ mean }) => score(mean, digits) },
    {
      heading: "Interval",
      class: "bar",
      cell: (row) => html`
        <${Interval} row=${row} place=${place} />
        ${forPrint && row.low !== null && html`<small class="hint">${score(row.low, digits)} to ${score(row.high, digits)}</small>`}`,
    },
    ...(all.some(({ correction }) => correction) ? [plainMean] : []),
    { heading: "Deals", numeric: true, minor: true, cell: ({ deal_rate }) => percent(deal_rate) },
    { heading: "Played", numeric: true, minor: true, cell: ({ matches }) => number(matches) },
  ];
  return html`
    <${Table} label="Standings" columns=${columns} rows=${rows} pageSize=${pageSize}
      rowKey=${(/** @type {Standing} */ row) => row.name} />`;
}

/** @param {{row: Standing}} props */
const Rank = ({ row: { rank, mean, tied_with_next, provisional } }) => html`
  <span class=${rank === 1 && mean !== null && !provisional ? "place leader" : "place"}>${provisional ? "–" : rank}</span>
  ${tied_with_next && mean !== null && html`<abbr title="Within noise of the next row">≈</abbr>`}`;

/** @param {{row: Standing, place: (value: number) => number}} props */
function Interval({ row: { mean, low, high }, place }) {
  if (mean === null) return null;
  const label = low === null ? "Too few matches for an interval" : `${score(low)} to ${score(high)}`;
  const style = { "--low": place(low ?? mean), "--mean": place(mean), "--high": place(high ?? mean) };
  return html`<div class="interval" role="img" aria-label=${label} title=${label} style=${style} />`;
}
