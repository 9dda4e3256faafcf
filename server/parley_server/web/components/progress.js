/** How far a tournament has come. */

import { duration, number, plural } from "../lib/format.js";
import { html } from "../lib/ui.js";

/** @import { Summary, Tournament } from "../lib/types.js" */

/** @param {{tournament: Summary & Partial<Tournament>}} props */
export function Progress({ tournament }) {
  const { played, scheduled, endless, status } = tournament;
  const isBounded = !endless && status !== "open" && played <= scheduled;
  return html`
    <div class="progress">
      <p>
        <span><b>${number(played)}</b> ${isBounded ? `of ${plural(scheduled, "match", "matches")}` : "played"}</span>
        <span>${outlook(tournament)}</span>
      </p>
      ${isBounded && html`<progress aria-label="Matches played" max=${scheduled} value=${played} />`}
    </div>`;
}

/** @param {Partial<Tournament>} tournament */
function outlook({ status, seconds_left, round, live, started_at, finished_at }) {
  if (started_at && finished_at) return `took ${duration(finished_at - started_at)}`;
  const left = status === "running" && !round && seconds_left && `about ${duration(seconds_left)} left`;
  return [live && `${number(live)} in play`, left].filter(Boolean).join(" · ");
}
