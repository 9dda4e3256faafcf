/** A readable view of any game, from the shape of its data alone. */

import { SeatMark } from "../components/badges.js";
import { Card } from "../components/layout.js";
import { Seats } from "../components/seats.js";
import { Empty } from "../components/states.js";
import { NOTHING, number, words } from "../lib/format.js";
import { html } from "../lib/ui.js";

const COMPACT_ENTRIES = 3;

/** @param {import("./modules.js").ViewProps} props */
export default function GenericView({ match, analysis, compact, children }) {
  const skipped = compact ? Math.max(0, match.history.length - COMPACT_ENTRIES) : 0;
  const seats = Object.keys(match.seats);
  const moves = html`
    <${Card} title="Moves">
      ${match.history.length === 0 && html`<${Empty} title="No moves yet" />`}
      <ol class="entries" start=${skipped + 1}>
        ${match.history.slice(skipped).map((entry) => html`<li><${Entry} entry=${entry} seats=${seats} /></li>`)}
      </ol>
    <//>`;
  const facts = Object.entries({ Setup: match.setup, Revealed: match.scenario, Analysis: analysis })
    .filter(([, value]) => value != null)
    .map(([title, value]) => html`<${Card} title=${title}><${Value} value=${value} /><//>`);
  return html`
    <div class="card"><${Seats} match=${match} /></div>
    ${children}
    ${compact ? moves : html`<div class="with-aside">${moves}<div class="stack">${facts}</div></div>`}`;
}

/** @param {{entry: any, seats: string[]}} props */
function Entry({ entry, seats }) {
  if (!seats.includes(entry?.seat)) return html`<div><${Value} value=${entry} /></div>`;
  const { seat, ...rest } = entry;
  return html`<div><${SeatMark} seat=${seat} index=${seats.indexOf(seat)} /><${Value} value=${rest} /></div>`;
}

/**
 * @param {{value: unknown}} props
 * @returns {import("../lib/ui.js").Children}
 */
export function Value({ value }) {
  if (typeof value === "number") return number(value);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "string") return html`<bdi>${value}</bdi>`;
  if (!value || Object.keys(value).length === 0) return NOTHING;
  if (Array.isArray(value)) {
    return html`<ul class="values">${value.map((each) => html`<li><${Value} value=${each} /></li>`)}</ul>`;
  }
  const fields = Object.entries(value);
  const isFlat = fields.every(([, each]) => each === null || typeof each !== "object");
  return html`
    <dl class=${isFlat ? "facts flat" : "facts"}>
      ${fields.map(([key, each]) => html`<div><dt>${words(key)}</dt><dd><${Value} value=${each} /></dd></div>`)}
    </dl>`;
}
