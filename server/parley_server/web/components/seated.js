/** A match as the person in one of its seats sees it. */

import { useGame } from "../games/modules.js";
import { MatchView, useAnalysis } from "../games/view.js";
import { classes, html, useEffect, useRef } from "../lib/ui.js";
import { Name } from "./badges.js";
import { Clock } from "./seats.js";
import { Loading } from "./states.js";

/** @import { SeatInMatch } from "../lib/lessons.js" */
/** @import { Children } from "../lib/ui.js" */

export const HEADLINES = {
  deal: "It’s a deal.",
  no_deal: "No deal.",
  forfeit: "Forfeited.",
  void: "The match was called off.",
};

/**
 * Children stand in for the move form once the match is over.
 * @param {{seat: import("../lib/seat.js").SeatState, playing: SeatInMatch, children: Children}} props
 */
export function Seated({ seat: { isTurn, isOwed, play }, playing, children }) {
  const { view, turn } = playing;
  const match = withoutLinks(playing.match);
  const game = useGame(match.game);
  const analysis = useAnalysis(match);
  const guard = useRepeatGuard(`${match.id} ${turn} ${isOwed} ${match.ending}`);
  // The move form is far down a phone's page, and a result or a new brief is at its top.
  useEffect(() => void scrollTo({ top: 0 }), [match.id, match.ending]);
  if (!game) return html`<${Loading} />`;
  return html`
    <div class="stack seated" ...${guard}>
      ${match.ending ? children : html`<${Whose} playing=${playing} isTurn=${isTurn} />`}
      <${MatchView} key=${match.id} match=${match} analysis=${analysis} own=${view}>
        ${!match.ending && html`<${game.MoveForm} view=${view} isOwed=${isOwed} onMove=${play} />`}
      <//>
    </div>`;
}

/**
 * A stray tap on a name must not lead away from the seat. In a blind match, the others have no names.
 * @param {SeatInMatch["match"]} match
 */
const withoutLinks = (match) => ({
  ...match,
  tournament: "",
  seats: Object.fromEntries(
    Object.entries(match.seats).map(([seat, name]) => [seat, name || "Your partner"]),
  ),
});

/** @param {{playing: SeatInMatch, isTurn: boolean}} props */
function Whose({ playing: { match, seat }, isTurn }) {
  const mover = isTurn ? seat : Object.keys(match.waiting).find((each) => each !== seat);
  const left = mover === undefined ? null : match.waiting[mover];
  const other = mover && match.seats[mover] ? html`<${Name} name=${match.seats[mover]} />` : "the other side";
  return html`
    <div class=${classes("whose-turn", isTurn && "mine")}>
      <p role="status">${isTurn ? "Your turn" : mover ? html`Waiting for ${other}` : "One moment…"}</p>
      ${left !== null && html`<${Clock} deadline=${(match.received_at ?? 0) + left} />`}
    </div>`;
}

/**
 * Stops the rest of a double click, or a key that is held down, once the screen has changed under it.
 * @param {string} screen
 */
function useRepeatGuard(screen) {
  const pressedOn = useRef(screen);
  /** @type {(event: Event, isRepeat: boolean) => void} */
  function check(event, isRepeat) {
    if (!isRepeat) pressedOn.current = screen;
    else if (pressedOn.current !== screen) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  return {
    onClickCapture: (/** @type {MouseEvent} */ event) => check(event, event.detail > 1),
    onKeyDownCapture: (/** @type {KeyboardEvent} */ event) =>
      event.key === "Enter" && check(event, event.repeat),
  };
}
