/** A person takes a seat against a house bot. */

import { Dialog } from "../components/dialog.js";
import { Button } from "../components/forms.js";
import { PageHeader } from "../components/layout.js";
import { Outcome, Seated } from "../components/seated.js";
import { Loaded, Loading, Problem } from "../components/states.js";
import { score, words } from "../lib/format.js";
import { useStored } from "../lib/hooks.js";
import { matchPage } from "../lib/links.js";
import { useResource } from "../lib/requests.js";
import { useSeat } from "../lib/seat.js";
import { newToken, randomHex } from "../lib/tokens.js";
import { html, useState } from "../lib/ui.js";
import { Chooser } from "./play/chooser.js";

/** @import { Wish } from "./play/chooser.js" */

/**
 * All that it takes to return to a match after a reload.
 * @typedef {import("../lib/lessons.js").Person & {wish: Wish, tournament?: string}} Sitting
 */

export const stylesheet = new URL("../styles/seated.css", import.meta.url);

const MOVE_SECONDS = 600;

/**
 * A name belongs to its first token for good, so a person plays as a guest and takes nobody's.
 * @type {(wish: Wish) => Sitting}
 */
const newSitting = (wish) => ({ wish, name: `guest-${randomHex(3)}`, token: newToken() });

export default function Play() {
  const [sitting, save] = useStored("play.sitting", /** @type {Sitting | null} */ (null), "sessionStorage");
  const catalog = useResource(sitting ? null : "/api/catalog");
  if (sitting) return html`<${Sit} key=${sitting.token} sitting=${sitting} save=${save} />`;
  /** @param {Wish} wish */
  const start = (wish) => save(newSitting(wish));
  return html`
    <${PageHeader} title="Play a house bot" below="You get the same view, and make the same moves, as any bot." />
    <${Loaded} resource=${catalog}>
      ${(/** @type {unknown} */ data) => html`<${Chooser} catalog=${data} onChoose=${start} />`}
    <//>`;
}

/** @param {{sitting: Sitting, save: (sitting: Sitting | null) => void}} props */
function Sit({ sitting, save }) {
  const { wish, name, token, tournament } = sitting;
  const seat = useSeat(
    { name, token },
    {
      tournament,
      request: tournament ? null : { type: "practice", ...wish, matches: 1, move_seconds: MOVE_SECONDS },
      onJoined: (joined) => save({ ...sitting, tournament: joined }),
    },
  );
  const { playing, error } = seat;
  const [isLeaving, setLeaving] = useState(false);
  const isInPlay = playing && !playing.match.ending;
  const stay = () => setLeaving(false);
  return html`
    <${PageHeader} title=${`You vs ${wish.against}`} below=${`${words(wish.game)} · you are ${name}, in seat ${wish.seat}`}>
      <${Button} onClick=${() => (isInPlay ? setLeaving(true) : save(null))}>Leave the table<//>
    <//>
    ${
      isLeaving &&
      html`
        <${Dialog} title="Leave the table?" onClose=${stay}>
          <p>The match is not over, and you can’t come back to it.</p>
          <div class="form-actions">
            <${Button} onClick=${stay}>Keep playing<//>
            <${Button} kind="danger" onClick=${() => save(null)}>Leave<//>
          </div>
        <//>`
    }
    <${Problem} error=${error} />
    ${
      playing
        ? html`
          <${Seated} key=${playing.match.id} seat=${seat} playing=${playing}>
            <${Result} playing=${playing} onAgain=${() => save(newSitting(wish))} />
          <//>`
        : !error && html`<${Loading}>Waking ${wish.against}…<//>`
    }`;
}

/** @param {{playing: import("../lib/lessons.js").SeatInMatch, onAgain: () => void}} props */
function Result({ playing, onAgain }) {
  const { id, scores } = playing.match;
  const { [playing.seat]: own, ...others } = scores ?? {};
  const theirs = Object.keys(others).length === 1 ? Object.values(others)[0] : null;
  return html`
    <div class="card result">
      <${Outcome} playing=${playing}>
        ${own != null && html`You score <b>${score(own, 2)}</b>${theirs != null && html`, and the bot <b>${score(theirs, 2)}</b>`}.`}
      <//>
      <div class="row">
        <${Button} kind="primary" onClick=${onAgain}>Play again<//>
        <${Button} href=${matchPage(id)}>Replay and share<//>
      </div>
    </div>`;
}
