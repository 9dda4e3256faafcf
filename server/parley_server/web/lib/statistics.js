/** Figures that are fetched as a tournament goes on, rather than sent on its feed. */

import { useThrottled } from "./hooks.js";
import { tournamentPage } from "./links.js";
import { useResource } from "./requests.js";

/**
 * A larger field is read less often, since the referee's work grows with the square of its size.
 * @param {import("./types.js").Tournament} tournament
 * @param {string} route What follows the tournament's path.
 */
export function useStatistics({ id, status, entrants, standings }, route) {
  // Unlike `played`, this also changes when the host voids a match or disqualifies an entrant.
  const counted = standings.reduce((sum, { matches }) => sum + matches, 0);
  const settled = useThrottled(counted, Math.min(2_000 + entrants.length ** 2, 60_000));
  const version = [status, status === "running" ? settled : counted, counted > 0].join();
  return useResource(`/api${tournamentPage(id)}/${route}`, { version });
}
