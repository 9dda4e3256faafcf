/** One match: live, or whole with a replay. */

import { EndingBadge } from "../components/badges.js";
import { CopyButton } from "../components/copy.js";
import { FaultReasons } from "../components/fault-reasons.js";
import { PageHeader } from "../components/layout.js";
import { ReplayBar } from "../components/replay-bar.js";
import { Rules } from "../components/rules.js";
import { Failure, Loading, Notice } from "../components/states.js";
import { MatchView, useAnalysis } from "../games/view.js";
import { withQuery } from "../lib/api.js";
import { useFeed } from "../lib/feed.js";
import { moment, sentence, titleOf, words } from "../lib/format.js";
import { useQuery } from "../lib/hooks.js";
import { matchPage, tournamentPage } from "../lib/links.js";
import { matchAt, readingTime } from "../lib/replay.js";
import { html } from "../lib/ui.js";
import { PrivateLesson } from "./tournament/frame.js";

/** @import { Match, Tournament } from "../lib/types.js" */

/** @param {{id: string}} props */
export default function MatchPage({ id }) {
  const [tournament] = id.split(".");
  const feed = useFeed(tournament, id);
  const [match, info] = [feed.matches.get(id), feed.tournaments.get(tournament)];
  if (feed.isLocked) return html`<${PrivateLesson} />`;
  if (match && info) return html`<${Replay} match=${match} tournament=${info} />`;
  return feed.error ? html`<${Failure} error=${feed.error} />` : html`<${Loading} />`;
}

/** @param {{match: Match, tournament: Tournament}} props */
function Replay({ match, tournament }) {
  const analysis = useAnalysis(match);
  const [move, setMove] = useQuery("move");
  const steps = match.history.length;
  const step = match.ending && /^\d+$/.test(move) ? Math.min(Number(move), steps) : steps;
  const shown = matchAt(match, step);
  const names = Object.values(match.seats);
  const title = names.length === 2 ? names.map(isolated).join(" vs ") : `Match ${match.id}`;
  return html`
    <${PageHeader} title=${title}
      above=${html`<a href=${tournamentPage(tournament.id)}>${titleOf(tournament)}</a> · match ${match.id}`}
      below=${html`
        <${EndingBadge} ending=${match.ending} />
        <span>${words(tournament.game)}${match.stage > 0 && " · final"} · ${moment(match.dealt_at)}</span>`}>
      <${CopyButton} text=${location.origin + withQuery(matchPage(match.id), { move })}>Copy link<//>
    <//>
    ${match.reason && html`<${Notice} tone="warn">${sentence(match.reason)}<//>`}
    ${!match.ending && tournament.status === "paused" && html`<${Notice} tone="warn">The host has paused play.<//>`}
    ${
      match.ending &&
      steps > 0 &&
      html`<${ReplayBar} step=${step} steps=${steps} dwellMs=${readingTime(shown)}
        onStep=${(/** @type {number} */ to) => setMove(to < steps ? String(to) : "")} />`
    }
    <${MatchView} match=${shown} analysis=${analysis} />
    ${match.turns.some(({ fault }) => fault) && html`<${FaultReasons} tournament=${tournament.id} />`}
    <${Rules} tournament=${tournament.id} />`;
}

/**
 * Keeps a right-to-left name from swapping places with its opponent's.
 * @param {string} name
 */
const isolated = (name) => `\u2068${name}\u2069`;
