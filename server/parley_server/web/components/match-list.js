/** A tournament's matches, a page at a time, however many there are. */

import { withQuery } from "../lib/api.js";
import { itemsOf } from "../lib/editing.js";
import { plural, score } from "../lib/format.js";
import { useQuery, useThrottled } from "../lib/hooks.js";
import { matchPage, tournamentPage } from "../lib/links.js";
import { useResource } from "../lib/requests.js";
import { rulings } from "../lib/statistics.js";
import { html, useMemo, useRef, useState } from "../lib/ui.js";
import { EndingBadge, Name, SeatMark } from "./badges.js";
import { Select } from "./forms.js";
import { Card } from "./layout.js";
import { Empty, Loaded } from "./states.js";
import { Pager, Table } from "./table.js";

/** @import { Match, MatchPage, Tournament } from "../lib/types.js" */
/** @typedef {{bot: string, opponent: string, ending: string, sort: string}} Filter */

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
export const ORDERS = [
  ["", "Newest first"],
  ["lowest", "Lowest score first"],
  ["highest", "Highest score first"],
];

/**
 * The filters and the page are kept in the address, so that Back and a shared link return to them.
 * @param {{tournament: Tournament, bot?: string}} props With `bot`, only that entrant's.
 */
export function MatchList({ tournament, bot }) {
  const [entrant, opponent] = [useQuery("entrant"), useQuery("opponent")];
  const [ending, sort] = [useQuery("ending"), useQuery("sort")];
  const [earlier, setEarlier] = useQuery("after");
  const whose = bot ?? entrant[0];
  const canSort = whose !== "" && ending[0] !== "live" && !tournament.scores_hidden;
  const filter = { bot: whose, opponent: opponent[0], ending: ending[0], sort: canSort ? sort[0] : "" };

  const filters = useMemo(() => {
    const entrants = [["", "Anyone"], ...tournament.entrants.toSorted((a, b) => a.localeCompare(b))];
    /** @type {(label: string, query: ReturnType<typeof useQuery>, options: unknown[]) => unknown} */
    const select = (label, [value, setValue], options) => {
      /** @param {string} chosen */
      const choose = (chosen) => {
        setValue(chosen);
        setEarlier("");
      };
      return html`<${Select} key=${label} label=${label} options=${options} value=${value} onChange=${choose} />`;
    };
    return html`
      <div class="fields">
        ${!bot && select("Entrant", entrant, entrants)}
        ${select("Opponent", opponent, entrants)}
        ${select("Ending", ending, ENDINGS)}
        ${canSort && select("Order", sort, ORDERS)}
      </div>`;
  }, [tournament.entrants.join("\n"), JSON.stringify(filter)]);
  return html`
    <${Card} title="Matches">
      ${filters}
      <${Pages} key=${JSON.stringify(filter)} tournament=${tournament} filter=${filter} cursors=${itemsOf(earlier)}
        onTurn=${(/** @type {string[]} */ cursors) => setEarlier(cursors.join())} />
    <//>`;
}

/** @param {{tournament: Tournament, filter: Filter, cursors: string[], onTurn: (cursors: string[]) => void}} props */
function Pages({ tournament, filter, cursors, onTurn }) {
  const [inUse, setInUse] = useState(false);
  const latest = useThrottled(`${tournament.played} ${tournament.live}`, REFRESH_MS);
  // Rows must not move from under a pointer or the keyboard's focus.
  const progress = useRef(latest);
  if (!inUse && cursors.length === 0) progress.current = latest;

  const isLive = filter.ending === "live";
  const path = `/api${tournamentPage(tournament.id)}/${isLive ? "live" : "matches"}`;
  const query = { ...filter, newest_first: true, history: false, limit: PAGE_SIZE, after: cursors.at(-1) };
  const version = progress.current + rulings(tournament);
  const resource = useResource(withQuery(path, query), { version, isPaged: true });

  /** @param {string[]} to */
  const turnTo = (to) => () => resource.isStale || onTurn(to);
  /** @param {MatchPage} page */
  const list = ({ matches, next }) => html`
    ${matches.length > 0 ? html`<${MatchTable} matches=${matches} />` : html`<${Empty} title="No matches">${advice(tournament, isLive)}<//>`}
    <${Pager} label="Matches" onPrevious=${cursors.length > 0 && turnTo(cursors.slice(0, -1))}
      onNext=${next !== null && turnTo([...cursors, next])}>Page ${cursors.length + 1}<//>`;
  const [hold, release] = [() => setInUse(true), () => setInUse(false)];
  return html`
    <div class="stack" onPointerEnter=${hold} onPointerLeave=${release} onfocusin=${hold} onfocusout=${release}>
      <${Loaded} resource=${resource}>${list}<//>
    </div>`;
}

/** @type {(tournament: Tournament, isLive: boolean) => string} */
function advice({ played, live, settings }, isLive) {
  if (!isLive) return played ? "Try other filters." : "Each match is listed here as it ends.";
  if (live === 0) return "Nothing is in play just now.";
  return settings.blind
    ? `This tournament is blind, so its ${plural(live, "match", "matches")} in play can’t be shown yet.`
    : "Try other filters.";
}

/** @type {import("./table.js").Column<Match>[]} */
const COLUMNS = [
  {
    heading: "Match",
    class: "match-id",
    cell: ({ id }) => html`<a href=${matchPage(id)} aria-label=${`Match ${id}`}>#${id.split(".")[1]}</a>`,
  },
  { heading: "Seats and scores", class: "wide", cell: (match) => html`<${Lineup} match=${match} />` },
  { heading: "Moves", numeric: true, minor: true, cell: ({ moves, turns }) => moves ?? turns.length },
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
          ${scores?.[seat] !== undefined && html`<span class="numeric muted">${score(scores[seat], 2)}</span>`}
        </span>`,
    )}
  </div>`;
