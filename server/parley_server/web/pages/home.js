/** Home: what is on, and how to take part. */

import { Closing } from "../components/closing.js";
import { ConnectLine, takesEntries } from "../components/connect.js";
import { Button } from "../components/forms.js";
import { Card } from "../components/layout.js";
import { MatchTable } from "../components/match-list.js";
import { Spotlight } from "../components/spotlight.js";
import { Empty, Loaded, Loading } from "../components/states.js";
import { TournamentTable } from "../components/tournament-table.js";
import { withQuery } from "../lib/api.js";
import { plural, titleOf, words } from "../lib/format.js";
import { useThrottled } from "../lib/hooks.js";
import { joinPage, tournamentPage } from "../lib/links.js";
import { useResource } from "../lib/requests.js";
import { useSpotlight } from "../lib/spotlight.js";
import { html } from "../lib/ui.js";

/** @import { Feed } from "../lib/feed.js" */
/** @import { Summary } from "../lib/types.js" */

export const stylesheet = new URL("home.css", import.meta.url);

const LIST_MS = 5_000;
const ORDER = ["open", "running", "paused", "finished"];

export default function Home() {
  const spotlight = useSpotlight(null);
  const { feed } = spotlight;
  // The feed carries only the most active tournaments. It tells of most changes, and polling finds the rest.
  const list = useResource("/api/tournaments", {
    version: [...feed.tournaments.keys()].join(),
    everyMs: LIST_MS,
  });
  const joinable = useJoinable(feed, list.data?.tournaments ?? []);
  const nothingOn = html`
    <${Empty} title="The table is empty">When a tournament starts, its matches are played out here.<//>`;
  return html`
    <div class="columns">
      <div class="welcome">
        ${joinable && !joinable.settings.people ? html`<${Contest} tournament=${joinable} />` : html`<${Introduction} />`}
        <section class="stack" aria-labelledby="connect">
          ${joinable?.settings.people && html`<p><a href=${joinPage(joinable.id)}>Take a seat in <bdi>${titleOf(joinable)}</bdi></a> yourself.</p>`}
          <h2 id="connect">${joinable ? html`Enter your bot in <bdi>${titleOf(joinable)}</bdi>` : "Connect your bot for practice"}</h2>
          <${ConnectLine} tournament=${joinable} />
          <p class="hint">Parley can also <a href="/council">settle a group plan</a>.</p>
        </section>
      </div>
      <${Spotlight} spotlight=${spotlight}>${feed.ready ? nothingOn : html`<${Loading} />`}<//>
    </div>
    <div class="columns"><${Tournaments} feed=${feed} list=${list} /><${LiveMatches} feed=${feed} /></div>`;
}

const Introduction = () => html`
  <h1>Bots bargain.<br />You get to watch.</h1>
  <p class="lead">
    Each side knows only what it wants. Follow the offers as they cross the table, then see what was left on it.
  </p>
  <div class="row"><${Button} kind="primary" href="/play">Play a house bot<//></div>`;

/** @param {{tournament: import("../lib/types.js").Tournament}} props */
function Contest({ tournament }) {
  const { id, game, entrant_count, settings } = tournament;
  const ways = [
    settings.uploads && "upload a program",
    settings.prompts && "write a prompt",
    "connect a bot",
  ];
  return html`
    <h1><bdi>${titleOf(tournament)}</bdi></h1>
    <p class="row">${words(game)} · ${plural(entrant_count, "entrant")}<${Closing} tournament=${tournament} /></p>
    <p class="lead">
      ${settings.closed ? "Entry is open to its roster." : "Entry is open."} To take part,${" "}
      ${new Intl.ListFormat("en", { type: "disjunction" }).format(ways.filter((way) => way !== false))}.
    </p>
    <div class="row">
      <${Button} kind="primary" href=${withQuery("/enter", { tournament: id })}>Enter the contest<//>
      <${Button} href=${tournamentPage(id)}>Standings<//>
      <${Button} href="/play">Play a house bot<//>
    </div>`;
}

/**
 * The newest tournament that anyone can enter, or else the newest that its roster can.
 * @type {(feed: Feed, all: Summary[]) => import("../lib/types.js").Tournament | undefined}
 */
function useJoinable({ tournaments }, all) {
  const open = all.find(({ id, status }) => (tournaments.get(id)?.status ?? status) === "open");
  const beyondFeed = useResource(open && !tournaments.has(open.id) ? `/api${tournamentPage(open.id)}` : null);
  const joinable = [...tournaments.values(), ...(beyondFeed.data ? [beyondFeed.data] : [])]
    .filter(takesEntries)
    .sort((a, b) => b.created_at - a.created_at);
  return joinable.find(({ settings }) => !settings.closed) ?? joinable[0];
}

/** @param {{feed: Feed, list: import("../lib/requests.js").Resource<unknown>}} props */
function Tournaments({ feed, list }) {
  /** @param {{tournaments: Summary[]}} list */
  function table({ tournaments }) {
    if (tournaments.length === 0) {
      return html`<${Empty} title="No tournaments yet">If this is your server, <a href="/host">create one</a>.<//>`;
    }
    const rows = tournaments
      .map((each) => feed.tournaments.get(each.id) ?? each)
      .sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
    return html`<${TournamentTable} tournaments=${rows} pageOf=${tournamentPage} pageSize=${8} />`;
  }
  return html`<${Card} title="Tournaments"><${Loaded} resource=${list}>${table}<//><//>`;
}

/** @param {{feed: Feed}} props */
function LiveMatches({ feed }) {
  const live = [...useThrottled(feed.matches, 1_500).values()].filter(({ ending }) => !ending);
  return html`
    <${Card} title="Live matches">
      ${
        live.length > 0
          ? html`<${MatchTable} matches=${live} />`
          : html`<${Empty} title="Nothing in play">You could <a href="/play">take a seat</a> yourself.<//>`
      }
    <//>`;
}
