/** A tournament: its standings, a match to watch, and the figures behind them. */

import { Button } from "../components/forms.js";
import { Card, PageHeader } from "../components/layout.js";
import { MatchList } from "../components/match-list.js";
import { Progress } from "../components/progress.js";
import { Rules } from "../components/rules.js";
import { Spotlight } from "../components/spotlight.js";
import { rankingRule, STANDINGS_KEY, Standings } from "../components/standings.js";
import { Empty, Loaded, Notice, Problem } from "../components/states.js";
import { download } from "../lib/download.js";
import { folded } from "../lib/editing.js";
import { titleOf } from "../lib/format.js";
import { useQuery } from "../lib/hooks.js";
import { debriefPage, joinPage, tournamentPage } from "../lib/links.js";
import { useAction } from "../lib/requests.js";
import { useSpotlight } from "../lib/spotlight.js";
import { useStatistics } from "../lib/statistics.js";
import { html, useMemo } from "../lib/ui.js";
import { hasDebrief, isLesson, NothingOnShow, Particulars, WithTournament } from "./tournament/frame.js";
import { HeatMap } from "./tournament/heat-map.js";
import { HowToEnter, Lobby } from "./tournament/lobby.js";
import { Trend } from "./tournament/trend.js";
import { Winners } from "./tournament/winners.js";

/** @import { Tournament } from "../lib/types.js" */

export const stylesheet = new URL("tournament/tournament.css", import.meta.url);

const ROWS = 10;

/** @param {{id: string}} props */
export default function TournamentPage({ id }) {
  const spotlight = useSpotlight(id);
  /** @param {Tournament} tournament */
  const page = (tournament) => html`
    <${PageHeader} title=${titleOf(tournament)} below=${html`<${Particulars} tournament=${tournament} />`}>
      ${tournament.status !== "open" && html`<${Progress} tournament=${tournament} />`}
      ${tournament.status === "finished" && tournament.played > 0 && html`<${Report} id=${id} />`}
      ${hasDebrief(tournament) && html`<${Button} href=${debriefPage(id)}>Debrief<//>`}
      ${tournament.settings.people && tournament.status !== "finished" && html`<${Button} href=${joinPage(id)}>Your seat<//>`}
      <${Button} icon="screen" href=${`${tournamentPage(id)}/projector`}>Projector<//>
    <//>
    <${Winners} tournament=${tournament} />
    ${tournament.warnings.map((warning) => html`<${Notice} tone="warn">${warning}<//>`)}
    ${
      tournament.status === "open"
        ? html`<${Lobby} tournament=${tournament} />`
        : html`
          <div class="columns">
            <${isLesson(tournament) ? Unranked : Ranking} tournament=${tournament} />
            <${Spotlight} spotlight=${spotlight}><${NothingOnShow} tournament=${tournament} /><//>
          </div>
          ${tournament.endless && tournament.status !== "finished" && html`<${HowToEnter} tournament=${tournament} />`}
          ${!tournament.scores_hidden && !isLesson(tournament) && html`<${Charts} tournament=${tournament} />`}
          <${MatchList} tournament=${tournament} />`
    }
    <${Rules} tournament=${tournament.id} />`;
  return html`<${WithTournament} feed=${spotlight.feed} id=${id}>${page}<//>`;
}

/** @param {{id: string}} props */
function Report({ id }) {
  const action = useAction(() => download(`/api${tournamentPage(id)}/report`, "", `${id}-report.html`));
  return html`
    <${Problem} error=${action.error} />
    <${Button} icon="download" busy=${action.busy} onClick=${action.run}>Report<//>`;
}

/** @param {{tournament: Tournament}} props */
const Unranked = ({ tournament }) => html`
  <${Card} title="Results">
    <${Empty} title="A lesson ranks nobody">
      <p>One role or case may have more points to win than another. The debrief compares the pairs.</p>
      ${hasDebrief(tournament) && html`<${Button} kind="primary" href=${debriefPage(tournament.id)}>See the debrief<//>`}
    <//>
  <//>`;

/** @param {{tournament: Tournament}} props */
function Ranking({ tournament }) {
  const [sought, setSought] = useQuery("find");
  const rows = tournament.standings.filter(({ name }) => folded(name).includes(folded(sought).trim()));
  const search = html`
    <input type="search" aria-label="Find an entrant" placeholder="Find an entrant" value=${sought}
      onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ event) => setSought(event.currentTarget.value)} />`;
  return html`
    <${Card} class="ranking" title="Standings" actions=${tournament.standings.length > ROWS && search}>
      <${Standings} tournament=${tournament} rows=${rows} pageSize=${ROWS} />
      ${sought && rows.length === 0 && html`<${Empty} title="No entrant has that name">Try a part of it.<//>`}
      <p class="hint footnote">
        ${!tournament.scores_hidden && `${rankingRule(tournament)} ${STANDINGS_KEY}`}
        ${tournament.disqualified.length > 0 && html` Disqualified: <bdi>${tournament.disqualified.join("; ")}</bdi>.`}
      </p>
    <//>`;
}

/** @param {{tournament: Tournament}} props */
function Charts({ tournament }) {
  const grid = useStatistics(tournament, "head-to-head");
  const timeline = useStatistics(tournament, "timeline");
  const tooEarly = html`<${Empty} title="No results yet">This fills in as matches end.<//>`;
  /** @param {import("../lib/types.js").HeadToHead} data */
  const heatMap = (data) =>
    data.matches.some((row) => row.some(Boolean)) ? html`<${HeatMap} grid=${data} />` : tooEarly;
  /** @param {import("../lib/types.js").Timeline} data */
  const trend = (data) =>
    data.played.length ? html`<${Trend} timeline=${data} tournament=${tournament} />` : tooEarly;
  // The feed redraws this page several times a second; the charts need it only when they have been read anew.
  return useMemo(
    () => html`
      <div class="columns">
        <${Card} title="Head to head" hint="Each row's mean score against each column.">
          <${Loaded} resource=${grid}>${heatMap}<//>
        <//>
        <${Card} title="Score over time"><${Loaded} resource=${timeline}>${trend}<//><//>
      </div>`,
    [grid.data, grid.error, timeline.data, timeline.error],
  );
}
