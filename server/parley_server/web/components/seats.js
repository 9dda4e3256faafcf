/** Who sits where, whose turn it is, and the clock. */

import { score } from "../lib/format.js";
import { useTimeout } from "../lib/hooks.js";
import { botPage } from "../lib/links.js";
import { classes, html, useState } from "../lib/ui.js";
import { Name, SeatMark, tint } from "./badges.js";
import { Icon } from "./icons.js";

/** @import { Match } from "../lib/types.js" */

const URGENT_SECONDS = 5;
/** A lesson with timed rounds gives each move a day, which is to say no clock. */
const LONGEST_CLOCK_MS = 12 * 3_600_000;

/** @param {{match: Match}} props */
export const Seats = ({ match }) => html`
  <div class="seats">${Object.keys(match.seats).map((seat) => html`<${Seat} match=${match} seat=${seat} />`)}</div>`;

/** @param {{match: Match, seat: string}} props */
export function Seat({ match, seat }) {
  const index = Object.keys(match.seats).indexOf(seat);
  const name = match.seats[seat];
  return html`
    <div class=${classes("seat", tint(index), seat in match.waiting && "to-move")}>
      <${SeatMark} seat=${seat} index=${index} />
      <${Name} name=${name} href=${match.tournament ? botPage(match.tournament, name) : undefined} />
      <span class="seat-status"><${SeatStatus} match=${match} seat=${seat} /></span>
    </div>`;
}

/** @param {{match: Match, seat: string}} props */
function SeatStatus({ match, seat }) {
  if (match.ending) {
    const value = match.scores?.[seat];
    if (value === undefined) return "Score shown at the end";
    if (value === null) return "Not scored";
    return html`${match.forfeited.includes(seat) ? "Forfeits, and scores" : "Scores"} <b>${score(value, 2)}</b>`;
  }
  if (!(seat in match.waiting)) return "Waiting";
  const left = match.waiting[seat];
  const deadline = left !== null && match.received_at !== undefined && match.received_at + left;
  return html`<b>To move</b> ${deadline && html`<${Clock} deadline=${deadline} />`}`;
}

/** @param {{deadline: number}} props On the scale of `performance.now()`. */
export function Clock({ deadline }) {
  const [ticks, setTicks] = useState(0);
  const left = Math.max(0, deadline - performance.now());
  useTimeout(() => setTicks(ticks + 1), left > 0 ? left % 1000 : null, ticks);
  return left <= LONGEST_CLOCK_MS && html`<${ClockFace} seconds=${Math.ceil(left / 1000)} />`;
}

/** @param {{seconds: number}} props */
export const ClockFace = ({ seconds }) => html`
  <span class=${classes("clock", seconds <= URGENT_SECONDS && "urgent")} role="timer">
    <${Icon} name="clock" /> ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}
  </span>`;
