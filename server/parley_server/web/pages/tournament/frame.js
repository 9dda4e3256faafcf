/** What the tournament, projector and bot pages share. */

import { Badge, StatusBadge } from "../../components/badges.js";
import { Closing } from "../../components/closing.js";
import { Empty, Failure, Loading } from "../../components/states.js";
import { HostTokenForm, useHostToken } from "../../components/token-form.js";
import { plural, words } from "../../lib/format.js";
import { html } from "../../lib/ui.js";

/** @import { Tournament } from "../../lib/types.js" */

/**
 * Calls its child with the tournament, once the feed has it.
 * @param {{feed: import("../../lib/feed.js").Feed, id: string, children: (tournament: Tournament) => unknown}} props
 */
export function WithTournament({ feed, id, children }) {
  const tournament = feed.tournaments.get(id);
  if (feed.isLocked) return html`<${PrivateLesson} />`;
  if (tournament) return children(tournament);
  return feed.error ? html`<${Failure} error=${feed.error} />` : html`<${Loading} />`;
}

/** @param {{title?: string}} props */
export function PrivateLesson({ title = "It is over" }) {
  const [, keepToken] = useHostToken();
  /** @param {string} token */
  function signIn(token) {
    keepToken(token);
    location.reload();
  }
  return html`
    <div class="card stack">
      <${Empty} title=${title}>
        Its students can see it from the browser that they played in. Its host can sign in here, and publish it once it is over.
      <//>
      <${HostTokenForm} onToken=${signIn} />
    </div>`;
}

/** @param {{tournament: Tournament}} props */
export const Particulars = ({
  tournament,
  tournament: { status, stage, game, format, entrant_count },
}) => html`
  <${StatusBadge} status=${status} />
  ${stage === "final" && status !== "finished" && html`<${Badge} tone="info">The final<//>`}
  <span>${words(game)} · ${words(format).toLowerCase()} · ${plural(entrant_count, "entrant")}</span>
  <${Closing} tournament=${tournament} />`;

/** @param {{tournament: Tournament}} props */
export function NothingOnShow({ tournament: { status, settings } }) {
  if (status === "finished") return html`<${Empty} title="No match was played out" />`;
  const why = settings.blind
    ? "This tournament is blind, so a match is shown once it is over."
    : "It appears here by itself.";
  return html`<${Empty} title="Waiting for a match">${why}<//>`;
}

/** @param {Tournament} tournament */
export const isLesson = ({ format, settings }) => settings.people && format === "pairs";

/** @param {Tournament} tournament */
export const hasDebrief = ({ status, seats, played, debriefed_rounds }) =>
  (status === "finished" || debriefed_rounds > 0) && played > 0 && Object.keys(seats).length === 2;
