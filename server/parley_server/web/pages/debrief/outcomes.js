/** The pairs in lists, each with a way into its transcript. */

import { Badge, Name, SeatMark } from "../../components/badges.js";
import { Button } from "../../components/forms.js";
import { Card } from "../../components/layout.js";
import { Table } from "../../components/table.js";
import { amount, plural } from "../../lib/format.js";
import { html } from "../../lib/ui.js";

/** @import { Column } from "../../components/table.js" */
/** @import { DebriefedMatch } from "../../lib/lessons.js" */
/** @import { SectionProps } from "../debrief.js" */

const PAGE_SIZE = 15;

/** @param {DebriefedMatch} match */
const numberOf = ({ id }) => `#${id.split(".")[1]}`;

/** @type {(match: DebriefedMatch, showsNames: boolean) => string} */
export const labelOf = (match, showsNames) =>
  showsNames ? `${numberOf(match)} ${Object.values(match.seats).join(" and ")}` : numberOf(match);

/** @type {(props: SectionProps) => Column<DebriefedMatch>[]} */
const pairColumns = ({ debrief: { roles }, showsNames, onOpen }) => [
  {
    heading: "Read",
    class: "match-id",
    cell: (match) =>
      html`<${Button} aria-label=${`Transcript of match ${numberOf(match)}`} onClick=${() => onOpen(match)}>${numberOf(match)}<//>`,
  },
  {
    heading: "Pair and scores",
    class: "wide",
    cell: ({ seats, scores, reserve, below_reserve }) => html`
      <div class="lineup">
        ${Object.entries(seats).map(
          ([seat, name], index) => html`
            <span class="entrant">
              <${SeatMark} seat=${seat} index=${index} /><${Name} name=${showsNames ? name : roles[seat]} />
              <span class="numeric">${amount(scores[seat])}</span>
              ${below_reserve.includes(seat) && html`<${Badge} tone="bad">below no deal’s ${amount(reserve[seat])}<//>`}
            </span>`,
        )}
      </div>`,
  },
];

/** @param {{label: string, columns: Column<DebriefedMatch>[], rows: DebriefedMatch[]}} props */
const Pairs = (props) =>
  html`<${Table} ...${props} pageSize=${PAGE_SIZE} rowKey=${(/** @type {DebriefedMatch} */ match) => match.id} />`;

/** @param {SectionProps} props */
export function Outcomes(props) {
  const deals = props.debrief.matches
    .filter(({ ending }) => ending === "deal")
    .toSorted((a, b) => (a.left_on_table ?? 0) - (b.left_on_table ?? 0));
  const isMeasured = deals.some(({ left_on_table }) => left_on_table !== null);
  /** @type {Column<DebriefedMatch>[]} */
  const columns = [
    ...pairColumns(props),
    { heading: "Joint", numeric: true, minor: isMeasured, cell: ({ joint }) => amount(joint) },
  ];
  if (isMeasured)
    columns.push({
      heading: "Left",
      numeric: true,
      class: "mean",
      cell: ({ left_on_table }) => amount(left_on_table),
    });
  return html`
    <${Card} title="Deals" hint=${isMeasured && "Left on the table is the best joint score, less the pair’s own."}>
      ${deals.length > 0 ? html`<${Pairs} label="Deals" columns=${columns} rows=${deals} />` : html`<p class="muted">None.</p>`}
    <//>`;
}

/** @param {SectionProps} props */
export function Impasses(props) {
  const failed = props.debrief.matches.filter(({ ending }) => ending !== "deal");
  /** @param {DebriefedMatch} match */
  const how = ({ ending, time_called, moves, efficient }) => html`
    ${ending === "forfeit" ? "Forfeit" : time_called ? "Time called" : "No deal"}
    <p class="hint">after ${plural(moves, "move")}</p>
    ${efficient && html`<p class="hint">no deal was better</p>`}`;
  const columns = [...pairColumns(props), { heading: "Ending", numeric: true, cell: how }];
  return html`
    <${Card} title=${failed.some(({ ending }) => ending === "forfeit") ? "Impasses and forfeits" : "Impasses"}>
      ${failed.length > 0 ? html`<${Pairs} label="Impasses" columns=${columns} rows=${failed} />` : html`<p class="muted">None.</p>`}
    <//>`;
}
