/** A lesson on the projector: who is paired with whom and who is done, but not what anyone agreed. */

import { Name, SeatMark } from "../../components/badges.js";
import { Button } from "../../components/forms.js";
import { JoinLink } from "../../components/join-link.js";
import { Card } from "../../components/layout.js";
import { RoundClock } from "../../components/round-clock.js";
import { Empty, Loaded } from "../../components/states.js";
import { plural } from "../../lib/format.js";
import { debriefPage, tournamentPage } from "../../lib/links.js";
import { useResource } from "../../lib/requests.js";
import { classes, html } from "../../lib/ui.js";

/** @import { PairProgress, Round } from "../../lib/lessons.js" */

const REFRESH_MS = 3_000;

/** @param {{tournament: import("../../lib/types.js").Tournament}} props */
export function LessonStage({ tournament }) {
  const { id, status, settings, played, scheduled, live } = tournament;
  const isOver = status === "finished";
  const round = useResource(isOver || settings.blind ? null : `/api${tournamentPage(id)}/round`, {
    version: `${played} ${scheduled}`,
    everyMs: REFRESH_MS,
  });
  const isDebriefed = tournament.debriefed_rounds === tournament.round;
  const debrief = html`<${Button} kind="primary" href=${debriefPage(id)}>Open the debrief<//>`;
  if (isOver) {
    return html`
      <div class="card">
        <${Empty} title="Everyone has finished">
          ${debrief}
        <//>
      </div>`;
  }
  /** @param {Round} current */
  const pairs = (current) => html`
    <ul class="pair-cards" aria-label="Pairs">
      ${current.pairs.filter(({ ending }) => ending !== "void").map((pair) => html`<${Pair} key=${pair.match} pair=${pair} />`)}
    </ul>`;
  return html`
    <div class="stage lesson under-way">
      <${Card} title="Back to your seat"><${JoinLink} tournament=${tournament} /><//>
      <${Card} title=${`Round ${tournament.round}`} actions=${isDebriefed ? debrief : html`<${RoundClock} tournament=${tournament} />`}
        hint=${live ? `${plural(live, "pair is", "pairs are")} still negotiating.` : "Every pair has finished."}>
        ${!settings.blind && html`<${Loaded} resource=${round}>${pairs}<//>`}
      <//>
    </div>`;
}

/** @param {{pair: PairProgress}} props */
const Pair = ({ pair: { seats, moves, ending } }) => html`
  <li class=${classes(ending && "done")}>
    ${Object.entries(seats).map(
      ([seat, name], index) =>
        html`<span class="entrant"><${SeatMark} seat=${seat} index=${index} /><${Name} name=${name} /></span>`,
    )}
    <small>${ending ? "Finished" : plural(moves, "move")}</small>
  </li>`;
