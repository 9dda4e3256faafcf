/** The parties' secrets, once they may be shown, and the best that could have been done. */

import { Card, Figures, html, Name, number, SeatMark, score } from "/static/kit.js";
import { MEDIATOR, plansOf } from "./debate.js";
import { PlanChips } from "./flow.js";
import { wishesOf } from "./wording.js";

/** @import { Analysis, CouncilMatch, Party, Plan } from "./types.js" */

/** @param {{match: CouncilMatch, parties: Party[], analysis?: Analysis | null}} props */
export function Reveal({ match, parties, analysis }) {
  const [tabled] = plansOf(match.history, MEDIATOR);
  const seats = Object.keys(match.setup.members);
  return html`
    <div class="with-aside">
      <${Card} title="What each wanted" hint="Secret during the debate.">
        <ul class="secrets">
          ${parties.map(
            (party, index) => html`
              <li>
                <p class="entrant"><${SeatMark} seat=${seats[index]} index=${index} /><${Name} name=${party.name} /></p>
                <p class="hint">${secretsOf(party, match.setup.agenda.currency, tabled).join(" · ") || "Asked for nothing."}</p>
              </li>`,
          )}
        </ul>
      <//>
      ${analysis && html`<${Possibilities} analysis=${analysis} tabled=${tabled} />`}
    </div>`;
}

/** @type {(party: Party, currency: string | null, tabled?: Plan) => string[]} */
function secretsOf({ constraints, scores, threshold }, currency, tabled) {
  const secrets = constraints ? wishesOf(constraints, currency) : [];
  if (threshold !== null) secrets.push(`Needed ${number(threshold)}`);
  if (!scores) return secrets;
  if (tabled) {
    const total = Object.entries(tabled).reduce(
      (sum, [issue, option]) => sum + (scores[issue]?.[option] ?? 0),
      0,
    );
    secrets.push(`The mediator's plan gives ${number(total)}`);
  }
  const favourites = Object.values(scores).flatMap((points) =>
    Object.keys(points)
      .toSorted((a, b) => points[b] - points[a])
      .slice(0, 1),
  );
  return [...secrets, `Liked best: ${favourites.join(", ")}`];
}

/** @param {{analysis: Analysis, tabled?: Plan}} props */
function Possibilities({ analysis: { plans, passing_plans, best_plan, best_harmony }, tabled }) {
  const figures = [
    { label: "Plans that could pass", value: number(passing_plans), hint: `of ${number(plans)}` },
    { label: "Best harmony", value: score(best_harmony, 2) },
  ];
  return html`
    <${Card} title="What was possible">
      <${Figures} figures=${figures} />
      ${
        best_plan &&
        html`
          <p class="hint">The best plan, with any difference from the mediator's marked:</p>
          <${PlanChips} plan=${best_plan} before=${tabled} />`
      }
    <//>`;
}
