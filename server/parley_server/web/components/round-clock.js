/** What a lesson's round has left, for the projector, the console and the phones. */

import { html, useRef } from "../lib/ui.js";
import { Clock, ClockFace } from "./seats.js";

/** The feed gives whole seconds, a little late. Within this, following it would make the digits stumble. */
const DRIFT_MS = 2_000;

/** @param {{tournament: import("../lib/types.js").Tournament}} props */
export function RoundClock({ tournament: { settings, seconds_left, status, live } }) {
  const heard = useRef({ seconds: /** @type {number | null} */ (null), deadline: 0 });
  if (!settings.round_minutes || seconds_left === null || live === 0) return null;
  const deadline = performance.now() + 1000 * seconds_left;
  const isNews = heard.current.seconds !== seconds_left || status === "paused";
  if (isNews && Math.abs(deadline - heard.current.deadline) > DRIFT_MS) heard.current.deadline = deadline;
  heard.current.seconds = status === "paused" ? null : seconds_left;
  return html`
    <span class="round-clock">
      ${status === "paused" ? html`<${ClockFace} seconds=${seconds_left} />` : html`<${Clock} deadline=${heard.current.deadline} />`}
      <small> time left</small>
    </span>`;
}
