/** Figures that are fetched as a tournament goes on, rather than sent on its feed. */

import { useThrottled } from "./hooks.js";
import { tournamentPage } from "./links.js";
import { useResource } from "./requests.js";

/**
 * A larger field is read less often, since the referee's work grows with the square of its size.
 * @param {import("./types.js").Tournament} tournament
 * @param {string} route What follows the tournament's path.
 */
export function useStatistics(tournament, route) {
  const { id, status, entrants, standings } = tournament;
  const counted = standings.reduce((sum, { matches }) => sum + matches, 0);
  const settled = useThrottled(counted, Math.min(2_000 + entrants.length ** 2, 60_000));
  const version = [rulings(tournament), status === "running" ? settled : counted, counted > 0].join();
  return useResource(`/api${tournamentPage(id)}/${route}`, { version });
}

/**
 * Changes when a match that is over may read differently, so that whatever shows one is read again at once.
 * @param {import("./types.js").Tournament} tournament
 */
export const rulings = ({ status, voided, disqualified, muted }) =>
  JSON.stringify([status, voided, disqualified, muted]);
