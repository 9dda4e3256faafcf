/** Figures that are fetched as a tournament goes on, rather than sent on its feed. */

import { useThrottled } from "./hooks.js";
import { tournamentPage } from "./links.js";
import { useResource } from "./requests.js";

/**
 * A larger field is read less often, since the referee's work grows with the square of its size.
 * @param {import("./types.js").Tournament} tournament
 * @param {string} route What follows the tournament's path.
 */
export function useStatistics({ id, played, status, entrants, disqualified }, route) {
  const progress = useThrottled(played, Math.max(2_000, 5 * entrants.length ** 2));
  const version = [status === "running" ? progress : played, played > 0, status, disqualified.length].join();
  return useResource(`/api${tournamentPage(id)}/${route}`, { version });
}
