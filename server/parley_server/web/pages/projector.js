/** A tournament for the back of the room: large type, and nothing that needs a hand on the keyboard. */

import { Button } from "../components/forms.js";
import { Card, PageHeader } from "../components/layout.js";
import { Progress } from "../components/progress.js";
import { ThemeSwitch } from "../components/shell.js";
import { Spotlight } from "../components/spotlight.js";
import { Standings } from "../components/standings.js";
import { titleOf } from "../lib/format.js";
import { useTimeout } from "../lib/hooks.js";
import { tournamentPage } from "../lib/links.js";
import { useSpotlight } from "../lib/spotlight.js";
import { classes, html, useState } from "../lib/ui.js";
import { isLesson, NothingOnShow, Particulars, WithTournament } from "./tournament/frame.js";
import { LessonStage } from "./tournament/lesson-stage.js";
import { Lobby } from "./tournament/lobby.js";
import { Winners } from "./tournament/winners.js";

/** @import { Tournament } from "../lib/types.js" */

export const stylesheet = ["tournament.css", "projector.css"].map(
  (name) => new URL(`tournament/${name}`, import.meta.url),
);

const ROWS = 10;
const PINNED = 3;
const PAGE_MS = 8_000;

/** @param {{id: string}} props */
export default function Projector({ id }) {
  const spotlight = useSpotlight(id);
  /** @param {Tournament} tournament */
  const page = (tournament) => html`
    <${PageHeader} title=${titleOf(tournament)} below=${html`<${Particulars} tournament=${tournament} />`}>
      ${["running", "paused"].includes(tournament.status) && html`<${Progress} tournament=${tournament} />`}
      <${Winners} tournament=${tournament} />
    <//>
    <${Stage} tournament=${tournament} spotlight=${spotlight} />
    <footer class="row">
      <p class="muted">Follow along at <b>${location.host}${tournamentPage(id)}</b></p>
      <${ThemeSwitch} />
      ${document.fullscreenEnabled && html`<${Button} kind="quiet" icon="expand" label="Full screen" onClick=${toggleFullScreen} />`}
      <${Button} kind="quiet" icon="cross" label="Leave projector mode" href=${tournamentPage(id)} />
    </footer>`;
  return html`<${WithTournament} feed=${spotlight.feed} id=${id}>${page}<//>`;
}

/** @param {{tournament: Tournament, spotlight: import("../lib/spotlight.js").Spotlight}} props */
function Stage({ tournament, spotlight }) {
  const { status, settings } = tournament;
  if (status === "open")
    return html`<div class=${settings.people ? "stage lesson" : "stack"}><${Lobby} tournament=${tournament} /></div>`;
  // One pair's offers on the wall would steer every other pair.
  if (isLesson(tournament)) return html`<${LessonStage} tournament=${tournament} />`;
  return html`
    <div class="stage">
      <${Leaderboard} tournament=${tournament} paused=${spotlight.paused} />
      <${Spotlight} spotlight=${spotlight}><${NothingOnShow} tournament=${tournament} /><//>
    </div>`;
}

/**
 * The top three stay, and the rest of a long field takes turns beneath them.
 * @param {{tournament: Tournament, paused: boolean}} props
 */
function Leaderboard({ tournament, paused }) {
  const { standings, status } = tournament;
  const [turn, setTurn] = useState(0);
  const pages = Math.max(1, Math.ceil((standings.length - PINNED) / (ROWS - PINNED)));
  useTimeout(() => setTurn(turn + 1), pages > 1 && !paused ? PAGE_MS : null, turn);
  const start = PINNED + (turn % pages) * (ROWS - PINNED);
  const rows = [...standings.slice(0, PINNED), ...standings.slice(start, start + ROWS - PINNED)];
  const isOver = status === "finished";
  const key = standings.some(({ finalist }) => finalist)
    ? "Finalists come first, by their means in the final. ≈ is too close to call."
    : "Bars are 95% intervals; ≈ is too close to call.";
  return html`
    <${Card} class=${classes("leaderboard", pages > 1 && "rotating")} title=${isOver ? "Final standings" : "Standings"}>
      <${Standings} tournament=${tournament} rows=${rows} />
      <p class="hint footnote">${key}</p>
    <//>`;
}

const toggleFullScreen = () =>
  document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
