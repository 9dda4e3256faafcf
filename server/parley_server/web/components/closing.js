/** The countdown to a ladder's close. */

import { moment, plural } from "../lib/format.js";
import { html, useEffect, useState } from "../lib/ui.js";
import { Badge } from "./badges.js";

const UNITS = /** @type {const} */ ([
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
  ["second", 1],
]);

/** @param {{tournament: import("../lib/types.js").Tournament}} props */
export function Closing({ tournament: { closing_time, status, stage, is_ending } }) {
  const [now, setNow] = useState(Date.now);
  const isShown = closing_time && status !== "finished" && stage === "main" && !is_ending;
  useEffect(() => {
    if (!isShown) return;
    const timer = setInterval(() => setNow(Date.now()), 1_000);
    return () => clearInterval(timer);
  }, [isShown]);
  return (
    isShown &&
    html`<span title=${moment(closing_time)}>
      <${Badge} tone="info" icon="clock">Closes in ${inWords(Math.max(1, closing_time - now / 1_000))}<//>
    </span>`
  );
}

/**
 * In its two largest units.
 * @param {number} seconds
 */
function inWords(seconds) {
  const first = UNITS.findIndex(([, size]) => seconds >= size);
  return UNITS.slice(first, first + 2)
    .map(([unit, size], at) => plural(Math.floor((at ? seconds % UNITS[first][1] : seconds) / size), unit))
    .join(" ");
}
