/** One entrant's record in one tournament. */

import { Badge, FaultBadge, Name } from "../components/badges.js";
import { FaultReasons } from "../components/fault-reasons.js";
import { Card, Figures, PageHeader } from "../components/layout.js";
import { MatchList } from "../components/match-list.js";
import { Rules } from "../components/rules.js";
import { Empty, Failure, Loaded, Notice } from "../components/states.js";
import { Table } from "../components/table.js";
import { ApiError, withQuery } from "../lib/api.js";
import { useFeed } from "../lib/feed.js";
import { number, percent, plural, score, titleOf } from "../lib/format.js";
import { useQuery } from "../lib/hooks.js";
import { botPage, matchPage, tournamentPage } from "../lib/links.js";
import { linear } from "../lib/scales.js";
import { useStatistics } from "../lib/statistics.js";
import { html } from "../lib/ui.js";
import { isLesson, WithTournament } from "./tournament/frame.js";

/** @import { Fault, HeadToHead, MatchPage, Standing, Tournament } from "../lib/types.js" */
/** @import { Column } from "../components/table.js" */

export const stylesheet = new URL("bot.css", import.meta.url);

const MATCHES_SEARCHED = 200;

/** @param {{id: string}} props */
export default function BotPage({ id }) {
  const [name] = useQuery("name");
  /** @param {Tournament} tournament */
  function page(tournament) {
    const standing = tournament.standings.find((row) => row.name === name);
    const isHouse = name.startsWith("house:");
    if (!isHouse && !tournament.entrants.includes(name)) {
      return html`<${Failure} error=${new ApiError("not_found", `there is no entrant “${name}” in ${id}`)} />`;
    }
    const isConnected = tournament.connected.includes(name);
    const presence = html`<${Badge} tone=${isConnected ? "good" : "warn"}>${isConnected ? "Connected" : "Away"}<//>`;
    const unranked = tournament.disqualified.includes(name)
      ? "The host disqualified this entrant, so its matches count for nobody."
      : "This house bot is not an entrant here. It may fill empty seats, and is not ranked.";
    return html`
      <${PageHeader} title=${name} above=${html`<a href=${tournamentPage(id)}>${titleOf(tournament)}</a> · entrant`}
        below=${standing && tournament.status !== "finished" && presence} />
      ${standing ? html`<${Record} tournament=${tournament} standing=${standing} />` : html`<${Notice}>${tournament.scores_hidden ? "Scores are hidden until the end." : unranked}<//>`}
      <${MatchList} tournament=${tournament} bot=${name} />
      <${Rules} tournament=${id} />`;
  }
  return html`<${WithTournament} feed=${useFeed(id)} id=${id}>${page}<//>`;
}

/** @param {{tournament: Tournament, standing: Standing}} props */
function Record({ tournament, standing }) {
  const { rank, role, mean, low, high, matches, deals, forfeits, finalist } = standing;
  const rivals = tournament.standings.filter((row) => row.role === role).length;
  const figures = [
    !isLesson(tournament) &&
      (standing.provisional
        ? { label: "Rank", value: "–", hint: `takes ${number(standing.matches_to_rank)} scored matches` }
        : { label: "Rank", value: rank, hint: `of ${number(rivals)}` }),
    {
      label: finalist && !standing.without_final_score ? "Mean in the final" : "Mean score",
      value: score(mean),
      hint: low !== null && `${score(low)} to ${score(high)}`,
    },
    finalist && { label: "Qualifying mean", value: score(standing.qualifying_mean) },
    standing.correction !== 0 && {
      label: "Correction",
      value: score(standing.correction),
      hint: "for the opponents met",
    },
    { label: "Matches", value: number(matches), hint: plural(forfeits, "forfeit") },
    { label: "Deal rate", value: percent(standing.deal_rate), hint: plural(deals, "deal") },
  ];
  const seats = Object.entries(standing.by_seat).map(([seat, mean]) => ({ key: seat, label: seat, mean }));
  return html`
    <div class="card"><${Figures} figures=${figures.filter(Boolean)} /></div>
    <div class="with-aside">
      <${ByOpponent} tournament=${tournament} name=${standing.name} />
      <div class="stack">
        <${Card} title="By seat"><${Means} label="Seat" rows=${seats} /><//>
        <${Card} title="Faults" hint="Turns on which the referee had to move for it.">
          ${
            standing.faults
              ? html`<${Faults} tournament=${tournament} standing=${standing} />`
              : html`<p class="muted">None.</p>`
          }
        <//>
      </div>
    </div>`;
}

/** @param {{tournament: Tournament, name: string}} props */
function ByOpponent({ tournament, name }) {
  /** @param {HeadToHead} grid */
  function table({ names, means, matches }) {
    const own = names.indexOf(name);
    const rows = names
      .map((opponent, i) => ({
        key: opponent,
        label: html`<${Name} name=${opponent} href=${botPage(tournament.id, opponent)} />`,
        mean: means[own]?.[i],
        matches: matches[own]?.[i],
      }))
      .filter((row) => row.matches);
    return html`<${Means} label="Opponent" rows=${rows} />`;
  }
  return html`
    <${Card} title="By opponent"><${Loaded} resource=${useStatistics(tournament, "head-to-head")}>${table}<//><//>`;
}

/** @typedef {{key: string, label: import("../lib/ui.js").Children, mean: number, matches?: number}} MeanRow */

/** @param {{label: string, rows: MeanRow[]}} props */
function Means({ label, rows }) {
  if (rows.length === 0) return html`<${Empty} title="No results yet">This fills in as its matches end.<//>`;
  const place = linear([0, ...rows.map(({ mean }) => mean)], [0, 100]);
  /** @param {MeanRow} row */
  const bar = ({ mean }) =>
    html`<div class="mean-bar" style=${{ "--from": place(Math.min(mean, 0)), "--to": place(Math.max(mean, 0)) }} />`;
  /** @type {Column<MeanRow>[]} */
  const columns = [
    { heading: label, class: "wide", cell: (row) => row.label },
    { heading: "Mean", numeric: true, class: "mean", cell: ({ mean }) => score(mean) },
    { heading: html`<span class="unseen">As a bar</span>`, cell: bar },
  ];
  if (rows[0].matches)
    columns.push({ heading: "Played", numeric: true, minor: true, cell: (row) => row.matches });
  return html`
    <${Table} label=${`By ${label.toLowerCase()}`} columns=${columns} rows=${rows} pageSize=${10}
      rowKey=${(/** @type {MeanRow} */ row) => row.key} />`;
}

/** @typedef {{match: string, move: number, fault: Fault}} FaultRow */

/** @type {Column<FaultRow>[]} */
const FAULT_COLUMNS = [
  { heading: "Fault", cell: ({ fault }) => html`<${FaultBadge} fault=${fault} />` },
  {
    heading: "Where",
    cell: ({ match, move }) =>
      html`<a href=${withQuery(matchPage(match), { move })}>${match}, move ${move}</a>`,
  },
];

/** @param {{tournament: Tournament, standing: Standing}} props */
function Faults({ tournament, standing: { name, faults } }) {
  const route = withQuery("matches", { bot: name, newest_first: true, limit: MATCHES_SEARCHED });
  /** @param {MatchPage} page */
  function table({ matches, next }) {
    const rows = matches.flatMap(({ id, seats, turns }) =>
      turns.flatMap(({ seat, fault }, i) =>
        fault && seats[seat] === name ? [{ match: id, move: i + 1, fault }] : [],
      ),
    );
    return html`
      <p>${plural(faults, "fault")} in all.${next && ` Its last ${MATCHES_SEARCHED} matches had ${rows.length}.`}</p>
      <${Table} label="Faults" columns=${FAULT_COLUMNS} rows=${rows} pageSize=${5}
        rowKey=${(/** @type {FaultRow} */ row) => `${row.match} ${row.move}`} />
      <${FaultReasons} tournament=${tournament.id} />`;
  }
  return html`<${Loaded} resource=${useStatistics(tournament, route)}>${table}<//>`;
}
