/** A tournament's matches, a page at a time, however many there are. */

import { withQuery } from "../lib/api.js";
import { score } from "../lib/format.js";
import { useThrottled } from "../lib/hooks.js";
import { matchPage, tournamentPage } from "../lib/links.js";
import { useResource } from "../lib/requests.js";
import { html, useMemo, useRef, useState } from "../lib/ui.js";
import { EndingBadge, Name, SeatMark } from "./badges.js";
import { Select } from "./forms.js";
import { Card } from "./layout.js";
import { Empty, Loaded } from "./states.js";
import { Pager, Table } from "./table.js";

/** @import { Match, MatchPage, Tournament } from "../lib/types.js" */
/** @typedef {{bot: string, opponent: string, ending: string}} Filter */

const PAGE_SIZE = 10;
const REFRESH_MS = 3_000;
const ENDINGS = [
  ["", "All finished"],
  ["deal", "Deal"],
  ["no_deal", "No deal"],
  ["forfeit", "Forfeit"],
  ["void", "Void"],
  ["live", "Still in play"],
];

/** @param {{tournament: Tournament, bot?: string}} props With `bot`, only that entrant's. */
export function MatchList({ tournament, bot }) {
  const [filter, setFilter] = useState({ bot: bot ?? "", opponent: "", ending: "" });
  const names = tournament.entrants.join("\n");
  const filters = useMemo(() => {
    const entrants = [["", "Anyone"], ...tournament.entrants.toSorted((a, b) => a.localeCompare(b))];
    /** @type {(label: string, key: keyof Filter, options: unknown[]) => unknown} */
    const select = (label, key, options) => html`
      <${Select} label=${label} options=${options} value=${filter[key]}
        onChange=${(/** @type {string} */ value) => setFilter({ ...filter, [key]: value })} />`;
    return html`
      <div class="fields">
        ${!bot && select("Entrant", "bot", entrants)}
        ${select("Opponent", "opponent", entrants)}
        ${select("Ending", "ending", ENDINGS)}
      </div>`;
  }, [names, filter, bot]);
  return html`
    <${Card} title="Matches">
      ${filters}
      <${Pages} key=${JSON.stringify(filter)} tournament=${tournament} filter=${filter} />
    <//>`;
}

/** @param {{tournament: Tournament, filter: Filter}} props */
function Pages({ tournament, filter }) {
  const [cursors, setCursors] = useState(/** @type {string[]} */ ([]));
  const [inUse, setInUse] = useState(false);
  const latest = useThrottled(`${tournament.played} ${tournament.live}`, REFRESH_MS);
  // Rows must not move from under a pointer or the keyboard's focus.
  const version = useRef(latest);
  if (!inUse && cursors.length === 0) version.current = latest;

  const root = `/api${tournamentPage(tournament.id)}`;
  const isLive = filter.ending === "live";
  const query = { ...filter, newest_first: true, limit: PAGE_SIZE, after: cursors.at(-1) };
  const resource = useResource(isLive ? `${root}/live` : withQuery(`${root}/matches`, query), {
    version: version.current,
  });

  /** @param {Match} match */
  const isWanted = ({ seats }) =>
    [filter.bot, filter.opponent].every((name) => !name || Object.values(seats).includes(name));
  /** @param {MatchPage} page */
  const list = ({ matches, next }) => {
    const rows = matches.filter(isWanted);
    if (rows.length === 0) {
      const advice = tournament.played ? "Try other filters." : "Each match is listed here as it ends.";
      return html`<${Empty} title="No matches">${advice}<//>`;
    }
    return html`
      <${MatchTable} matches=${rows} />
      <${Pager} label="Matches" onPrevious=${cursors.length > 0 && (() => setCursors(cursors.slice(0, -1)))}
        onNext=${next !== null && (() => setCursors([...cursors, next]))}>Page ${cursors.length + 1}<//>`;
  };
  const [hold, release] = [() => setInUse(true), () => setInUse(false)];
  return html`
    <div class="stack" onPointerEnter=${hold} onPointerLeave=${release} onfocusin=${hold} onfocusout=${release}>
      <${Loaded} resource=${resource}>${list}<//>
    </div>`;
}

/** @type {import("./table.js").Column<Match>[]} */
const COLUMNS = [
  {
    heading: "Match",
    class: "match-id",
    cell: ({ id }) => html`<a href=${matchPage(id)} aria-label=${`Match ${id}`}>#${id.split(".")[1]}</a>`,
  },
  { heading: "Seats and scores", class: "wide", cell: (match) => html`<${Lineup} match=${match} />` },
  { heading: "Moves", numeric: true, minor: true, cell: ({ turns }) => turns.length },
  {
    heading: "Ending",
    numeric: true,
    class: "ending",
    cell: ({ ending }) => html`<${EndingBadge} ending=${ending} />`,
  },
];

/** @param {{matches: Match[]}} props */
export const MatchTable = ({ matches }) => html`
  <${Table} label="Matches" columns=${COLUMNS} rows=${matches} pageSize=${PAGE_SIZE}
    rowKey=${(/** @type {Match} */ match) => match.id} />`;

/** @param {{match: Match}} props */
const Lineup = ({ match: { seats, scores } }) => html`
  <div class="lineup">
    ${Object.entries(seats).map(
      ([seat, name], index) => html`
        <span class="entrant">
          <${SeatMark} seat=${seat} index=${index} /><${Name} name=${name} />
          ${scores && html`<span class="numeric muted">${score(scores[seat], 2)}</span>`}
        </span>`,
    )}
  </div>`;
