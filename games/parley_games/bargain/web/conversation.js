/** The moves and their messages. A long match shows its latest moves, and the others on request. */

import {
  Badge,
  Button,
  classes,
  FaultBadge,
  foldRepeats,
  html,
  Name,
  number,
  Repeats,
  SeatMark,
  tint,
  useState,
} from "/static/kit.js";
import { roundOf, SEATS } from "./rules.js";

/** @import { BargainMatch } from "./rules.js" */

const MOVES_A_PAGE = 80;
const DEEDS = {
  propose: "proposes",
  accept: html`<${Badge} tone="good" icon="check">accepts<//>`,
  reject: "rejects",
  walk_away: html`<${Badge} tone="bad" icon="cross">walks away<//>`,
};

/** @param {{match: BargainMatch, brief?: boolean}} props `brief` shows only the last move's words. */
export function Conversation({ match, brief }) {
  const [shown, setShown] = useState(brief ? 1 : MOVES_A_PAGE);
  const rows = foldRepeats(match).slice(-shown);
  const first = rows[0]?.turn ?? 0;
  return html`
    <div class="bargain-moves" tabindex=${brief ? undefined : 0}>
      <ol aria-label="Moves" aria-live="polite">
        ${rows.map((row) => html`<${row.repeats ? Repeats : Move} key=${row.turn} match=${match} brief=${brief} ...${row} />`)}
      </ol>
      ${first > 0 && !brief && html`<${Button} kind="quiet" onClick=${() => setShown(shown * 2)}>Show earlier moves (${number(first)})<//>`}
    </div>`;
}

/** @param {{match: BargainMatch, turn: number, brief?: boolean}} props */
function Move({ match, turn, brief }) {
  const { seat, action, deal, message } = match.history[turn];
  const fault = match.turns[turn]?.fault;
  const index = SEATS.indexOf(seat);
  const before = match.history[turn - 2]?.deal;
  return html`
    <li class=${classes(`by-${seat.toLowerCase()}`, tint(index))}>
      <p class="bargain-deed">
        <${SeatMark} seat=${seat} index=${index} />
        <${Name} name=${match.seats[seat]} />
        <span>${action === "reject" && turn === 0 ? "passes" : DEEDS[action]}</span>
        <small>round ${number(roundOf(turn))}</small>
      </p>
      ${message && html`<p class="bargain-words" dir="auto">${message}</p>`}
      ${
        deal &&
        !brief &&
        html`
        <p class="bargain-terms">
          ${Object.entries(deal).map(
            ([issue, option]) => html`
              <span><bdi class="muted">${issue}</bdi> <bdi class=${classes(before && before[issue] !== option && "changed")}>${option}</bdi></span>`,
          )}
        </p>`
      }
      ${fault && html`<p><${FaultBadge} fault=${fault} /></p>`}
    </li>`;
}
