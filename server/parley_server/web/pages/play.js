/** A person takes a seat against a house bot. */

import { Button } from "../components/forms.js";
import { PageHeader } from "../components/layout.js";
import { Loaded, Loading, Notice, Problem } from "../components/states.js";
import SplitView, { stylesheet as splitStylesheet } from "../games/split/view.js";
import { useAnalysis } from "../games/view.js";
import { useFeed } from "../lib/feed.js";
import { score, words } from "../lib/format.js";
import { useStored } from "../lib/hooks.js";
import { matchPage } from "../lib/links.js";
import { useResource } from "../lib/requests.js";
import { html } from "../lib/ui.js";
import { Chooser } from "./play/chooser.js";
import { MoveForm } from "./play/move-form.js";
import { newSitting, useSeat } from "./play/seat.js";

/** @import { Sitting, Turn } from "./play/seat.js" */
/** @import { Match } from "../lib/types.js" */

export const stylesheet = [...splitStylesheet, new URL("play/play.css", import.meta.url)];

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
function Table({ tournament, turn: { match: id, view }, seat, onAgain }) {
  const feed = useFeed(tournament, id);
  const record = feed.matches.get(id);
  const analysis = useAnalysis(record);
  if (feed.error)
    return html`<${Notice} tone="bad">This match is gone from the server. Leave the table to start another.<//>`;
  if (!record) return html`<${Loading} />`;
  // A turn can arrive a moment before the feed shows the moves that led to it.
  const isBehind = record.history.length < view.history.length;
  const match = isBehind ? { ...record, history: view.history, waiting: { [view.seat]: null } } : record;
  return html`
    <${SplitView} match=${match} analysis=${analysis} ownValues=${{ [view.seat]: view.values }}>
      ${
        match.ending
          ? html`<${Result} match=${match} seat=${view.seat} onAgain=${onAgain} />`
          : html`<${MoveForm} view=${view} isOwed=${seat.owed !== null} onMove=${seat.play} />`
      }
    <//>`;
}

const HEADLINES = {
  deal: "It’s a deal.",
  no_deal: "No deal.",
  forfeit: "Forfeited.",
  void: "The match was called off.",
};

/** @param {{match: Match, seat: string, onAgain: () => void}} props */
function Result({ match: { id, ending, scores }, seat, onAgain }) {
  const [own, theirs] = [scores?.[seat], scores?.[seat === "A" ? "B" : "A"]];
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
