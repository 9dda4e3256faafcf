/** A person takes a seat against a house bot. */

import { Button } from "../components/forms.js";
import { PageHeader } from "../components/layout.js";
import { Loaded, Loading, Notice, Problem } from "../components/states.js";
import { useGame } from "../games/modules.js";
import { MatchView, useAnalysis } from "../games/view.js";
import { useFeed } from "../lib/feed.js";
import { score, words } from "../lib/format.js";
import { useStored } from "../lib/hooks.js";
import { matchPage } from "../lib/links.js";
import { useResource } from "../lib/requests.js";
import { html } from "../lib/ui.js";
import { Chooser } from "./play/chooser.js";
import { newSitting, useSeat } from "./play/seat.js";

/** @import { Sitting, Turn } from "./play/seat.js" */
/** @import { Match } from "../lib/types.js" */

export const stylesheet = new URL("play/play.css", import.meta.url);

export default function Play() {
  const [sitting, save] = useStored("play.sitting", /** @type {Sitting | null} */ (null), "sessionStorage");
  const catalog = useResource(sitting ? null : "/api/catalog");
  if (sitting) return html`<${Sit} key=${sitting.token} sitting=${sitting} save=${save} />`;
  /** @param {Sitting["wish"]} wish */
  const start = (wish) => save(newSitting(wish));
  return html`
    <${PageHeader} title="Play a house bot" below="You get the same view, and make the same moves, as any bot." />
    <${Loaded} resource=${catalog}>
      ${(/** @type {unknown} */ data) => html`<${Chooser} catalog=${data} onChoose=${start} />`}
    <//>`;
}

/** @param {{sitting: Sitting, save: (sitting: Sitting | null) => void}} props */
function Sit({ sitting, save }) {
  const { wish, tournament, turn } = sitting;
  const seat = useSeat(sitting, save);
  return html`
    <${PageHeader} title=${`You vs ${wish.against}`} below=${`${words(wish.game)} · you are ${sitting.name}, in seat ${wish.seat}`}>
      <${Button} onClick=${() => save(null)}>Leave the table<//>
    <//>
    <${Problem} error=${seat.error} />
    ${
      tournament && turn
        ? html`<${Table} tournament=${tournament} turn=${turn} seat=${seat} onAgain=${() => save(newSitting(wish))} />`
        : !seat.error && html`<${Loading}>Waking ${wish.against}…<//>`
    }`;
}

/** @param {{tournament: string, turn: Turn, seat: ReturnType<typeof useSeat>, onAgain: () => void}} props */
function Table({ tournament, turn, seat, onAgain }) {
  const { match: id, view } = turn;
  const game = useGame(turn.game);
  const feed = useFeed(tournament, id);
  const match = feed.matches.get(id);
  const analysis = useAnalysis(match);
  if (feed.error)
    return html`<${Notice} tone="bad">This match is gone from the server. Leave the table to start another.<//>`;
  if (!match || !game) return html`<${Loading} />`;
  // A turn can arrive a moment before the feed shows the moves that led to it.
  const isOwed =
    seat.owed !== null &&
    turn.seat in match.waiting &&
    match.turns.length >= turn.turn - othersInPhase(match);
  return html`
    <${MatchView} match=${match} analysis=${analysis} own=${view}>
      ${
        match.ending
          ? html`<${Result} match=${match} seat=${turn.seat} onAgain=${onAgain} />`
          : html`<${game.MoveForm} view=${view} isOwed=${isOwed} onMove=${seat.play} />`
      }
    <//>`;
}

/** @param {Match} match */
const othersInPhase = ({ waiting }) => Object.keys(waiting).length - 1;

const HEADLINES = {
  deal: "It’s a deal.",
  no_deal: "No deal.",
  forfeit: "Forfeited.",
  void: "The match was called off.",
};

/** @param {{match: Match, seat: string, onAgain: () => void}} props */
function Result({ match: { id, ending, scores }, seat, onAgain }) {
  const { [seat]: own, ...others } = scores ?? {};
  const theirs = Object.keys(others).length === 1 ? Object.values(others)[0] : null;
  return html`
    <div class="card result">
      <div role="status">
        <h2>${ending && HEADLINES[ending]}</h2>
        ${own != null && html`<p>You score <b>${score(own, 2)}</b>${theirs != null && html`, and the bot <b>${score(theirs, 2)}</b>`}.</p>`}
      </div>
      <div class="row">
        <${Button} kind="primary" onClick=${onAgain}>Play again<//>
        <${Button} href=${matchPage(id)}>Replay and share<//>
      </div>
    </div>`;
}
