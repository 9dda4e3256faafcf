/** Who won a finished tournament. Each role is ranked by itself, so each has its winner. */

import { score } from "../../lib/format.js";
import { html } from "../../lib/ui.js";
import { isLesson } from "./frame.js";

/** @import { Standing, Tournament } from "../../lib/types.js" */

const MOST_NAMED = 3;

/** @param {{tournament: Tournament}} props */
export function Winners({ tournament }) {
  // Each student keeps one seat, so the highest score may only show which seat has more points to win.
  if (isLesson(tournament)) return null;
  const { status, standings } = tournament;
  const firsts = standings.filter(
    ({ rank, provisional, matches, forfeits }) => rank === 1 && !provisional && matches > forfeits,
  );
  if (status !== "finished" || firsts.length === 0) return null;
  const roles = [...new Set(firsts.map(({ role }) => role))];
  return html`
    <div class="winners">
      ${roles.map(
        (role) => html`
          <p>${roles.length > 1 && `As ${role}: `}${verdict(firsts.filter((row) => row.role === role))}</p>`,
      )}
    </div>`;
}

/** @param {Standing[]} firsts */
function verdict(firsts) {
  const [{ mean, finalist, without_final_score, tied_with_next, matches }] = firsts;
  const names = firsts.map(
    ({ name }, i) => html`${i > 0 && (i < firsts.length - 1 ? ", " : " and ")}<b><bdi>${name}</bdi></b>`,
  );
  const figure = `${matches > 1 ? "a mean of " : ""}${score(mean)}${finalist && !without_final_score ? " in the final" : ""}`;
  if (firsts.length > 1)
    return html`${firsts.length > MOST_NAMED ? `${firsts.length} entrants` : names} tie for first, with ${figure}.`;
  return html`${names} wins, with ${figure}.${tied_with_next && " The lead is within noise."}`;
}
