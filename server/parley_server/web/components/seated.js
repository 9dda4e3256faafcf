/** A match as the person in one of its seats sees it. */

import { useGame } from "../games/modules.js";
import { MatchView, useAnalysis } from "../games/view.js";
import { sentence } from "../lib/format.js";
import { useStored } from "../lib/hooks.js";
import { classes, html, useEffect, useRef } from "../lib/ui.js";
import { Name } from "./badges.js";
import { Clock } from "./seats.js";
import { Loading, Notice, Problem } from "./states.js";

/** @import { SeatInMatch } from "../lib/lessons.js" */
/** @import { SeatState } from "../lib/seat.js" */
/** @import { Children } from "../lib/ui.js" */

const HEADLINES = {
  deal: "It’s a deal.",
  no_deal: "No deal.",
  forfeit: "Forfeited.",
  void: "The match was called off.",
};
const FAULTS = {
  timeout: "ran out of time",
  illegal: "made illegal moves",
  crash: "crashed",
  provider: "got no answer from a model",
};

/**
 * Children stand in for the move form once the match is over. Give it the match's id as its key.
 * @param {{seat: SeatState, playing: SeatInMatch, clock?: Children, children: Children}} props
 */
export function Seated({ seat, playing, clock, children }) {
  const { view, turn } = playing;
  const match = withoutLinks(playing.match);
  const game = useGame(match.game);
  const analysis = useAnalysis(match);
  const guard = useRepeatGuard(`${match.id} ${turn} ${seat.isOwed} ${match.ending}`);
  const [draft, setDraft] = useStored(`draft.${match.id}.${match.dealt_at}`, {}, "sessionStorage");
  // The move form is far down a phone's page, and a result or a new brief is at its top.
  useEffect(() => void scrollTo({ top: 0 }), [match.ending]);
  if (!game) return html`<${Loading} />`;
  return html`
    <div class="stack seated" ...${guard}>
      ${match.ending ? children : html`<${Banner} seat=${seat} playing=${playing} clock=${clock} />`}
      <${MatchView} match=${match} analysis=${analysis} own=${view}>
        ${
          !match.ending &&
          html`<${game.MoveForm} view=${view} isOwed=${seat.isOwed} onMove=${seat.play} draft=${draft} onDraft=${setDraft} />`
        }
      <//>
    </div>`;
}

/**
 * How a match ended and why. It takes the focus, since the form that had it is gone.
 * @param {{playing: SeatInMatch, children: Children}} props
 */
export function Outcome({ playing: { match, seat }, children }) {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => ref.current?.focus({ preventScroll: true }), []);
  const forfeits = match.forfeited.map((each) => {
    const fault = match.turns.findLast((turn) => turn.seat === each)?.fault;
    const who = each === seat ? "You" : `\u2068${match.seats[each]}\u2069`;
    return `${who} ${fault ? `${FAULTS[fault]} on two turns in a row` : "did not turn up"}. `;
  });
  return html`
    <div role="status" class="outcome-words" tabindex="-1" ref=${ref}>
      <h2>${match.ending && HEADLINES[match.ending]}</h2>
      <p>${forfeits.join("") || (match.reason && `${sentence(match.reason)} `)}${children}</p>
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

/**
 * What must stay in sight however far the page is scrolled.
 * @param {{seat: SeatState, playing: SeatInMatch, clock: Children}} props
 */
function Banner({ seat: { isTurn, moveError, partnerIsAway }, playing: { match, seat }, clock }) {
  const mover = isTurn ? seat : Object.keys(match.waiting).find((each) => each !== seat);
  const left = mover === undefined ? null : match.waiting[mover];
  const other = mover && match.seats[mover] ? html`<${Name} name=${match.seats[mover]} />` : "the other side";
  return html`
    <div class="banner">
      <div class=${classes("whose-turn", isTurn && "mine")}>
        <p role="status">${isTurn ? "Your turn" : mover ? html`Waiting for ${other}` : "One moment…"}</p>
        ${left !== null && html`<${Clock} deadline=${(match.received_at ?? 0) + left} />`}
        ${clock}
      </div>
      <${Problem} error=${moveError} />
      ${partnerIsAway && !isTurn && html`<${Notice} tone="warn">Your partner has been away for over a minute. The host can see that, and can replace them.<//>`}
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
