/** The moves and their messages, as a conversation. */

import {
  Badge,
  classes,
  FaultBadge,
  foldRepeats,
  html,
  Name,
  number,
  Repeats,
  SeatMark,
  tint,
} from "/static/kit.js";
import { Glyph, hasPicture } from "./glyphs.js";
import { divide, inWords, roundOf, SEATS } from "./rules.js";

/** @import { Division, SplitMatch } from "./rules.js" */

const SHORT_MESSAGE = 70;

/** @param {{match: SplitMatch, last?: number}} props */
export function Conversation({ match, last }) {
  const rows = last
    ? [...match.history.keys()].slice(-last).map((turn) => ({ turn, repeats: 0 }))
    : foldRepeats(match);
  return html`
    <ol class="conversation" aria-label="Moves">
      ${rows.map((row) => html`<${row.repeats ? Repeats : Move} key=${row.turn} match=${match} ...${row} />`)}
    </ol>`;
}

/** @param {{match: SplitMatch, turn: number}} props */
function Move({ match, turn }) {
  const { seat, action, keep, message } = match.history[turn];
  const fault = match.turns[turn]?.fault;
  const index = SEATS.indexOf(seat);
  return html`
    <li class=${classes("move", `from-${seat.toLowerCase()}`, tint(index), message.length > SHORT_MESSAGE && "wordy")}>
      <p class="move-head">
        <${SeatMark} seat=${seat} index=${index} />
        <${Name} name=${match.seats[seat]} />
        ${action === "accept" ? html`<${Badge} tone="good" icon="check">accepts<//>` : html`<span class="move-verb">${action}s</span>`}
        <span class="move-round">round ${roundOf(turn)}</span>
      </p>
      ${message && html`<p class="message" dir="auto">${message}</p>`}
      ${keep && html`<${Offer} division=${divide(match.setup.pool, seat, keep)} />`}
      ${fault && html`<p><${FaultBadge} fault=${fault} /></p>`}
    </li>`;
}

/** @param {{division: Division}} props */
const Offer = ({ division }) => html`
  <p class="offer">
    ${SEATS.map((seat, index) => {
      const held = Object.entries(division[seat]).filter(([, count]) => count > 0);
      const described = `${seat} gets ${inWords(division[seat])}`;
      return html`
        <span class=${tint(index)} role="img" aria-label=${described} title=${described}>
          <b>${seat}</b>
          ${held.map(([item, count]) => html`<span><${Glyph} item=${item} />${number(count)}${!hasPicture(item) && html` <bdi>${item}</bdi>`}</span>`)}
          ${held.length === 0 && html`<span class="muted">nothing</span>`}
        </span>`;
    })}
  </p>`;
