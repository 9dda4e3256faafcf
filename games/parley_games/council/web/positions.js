/** Where the debate has got to, and the plan that each seat now stands on. */

import { Badge, classes, html, Name, SeatMark, score, tint } from "/static/kit.js";
import { indexOf, isInRound, isSameStep, nameOf, PHASES, plansOf, stepsOf } from "./debate.js";

/** @import { CouncilMatch } from "./types.js" */

/** @param {{match: CouncilMatch}} props */
export function Stage({ match: { setup, history, ending } }) {
  const steps = stepsOf(setup);
  const latest = history.at(-1) ?? steps[0];
  const reached = steps.findIndex((step) => isSameStep(step, latest));
  const outcome =
    ending &&
    (ending === "deal" ? "The plan passes" : ending === "no_deal" ? "The plan fails" : "Broken off");
  return html`
    <div class="council-stage">
      <p role="status">
        <b>${outcome ?? PHASES[latest.phase]}</b>
        ${!ending && isInRound(latest) && html`<span class="muted">round ${latest.round} of ${setup.rounds}</span>`}
      </p>
      <div aria-hidden="true">
        ${steps.map(({ phase }, i) => html`<span class=${classes(phase, i <= reached && "reached")} />`)}
      </div>
    </div>`;
}

/** @param {{match: CouncilMatch, withBots?: boolean}} props */
export const Positions = ({ match, withBots }) => html`
  <div class="table positions">
    <table aria-label="Where everyone stands">
      <thead>
        <tr>
          <th scope="col">Who</th>
          ${match.setup.agenda.issues.map(({ name }) => html`<th scope="col"><bdi>${name}</bdi></th>`)}
          <td />
        </tr>
      </thead>
      <tbody>
        ${Object.keys(match.seats).map(
          (seat) => html`<${Position} key=${seat} match=${match} seat=${seat} withBot=${withBots} />`,
        )}
      </tbody>
    </table>
  </div>`;

/** @param {{match: CouncilMatch, seat: string, withBot?: boolean}} props */
function Position({ match, seat, withBot }) {
  const { agenda, members } = match.setup;
  const index = indexOf(match, seat);
  const [plan, before = plan] = plansOf(match.history, seat).toReversed();
  /** @param {{name: string}} issue */
  const choice = ({ name }) => html`
    <td class="pick" data-issue=${name}>
      <${plan[name] === before[name] ? "span" : "mark"} key=${plan[name]}><bdi>${plan[name]}</bdi><//>
    </td>`;
  return html`
    <tr class=${tint(index)}>
      <th scope="row">
        <span class="entrant">
          <${SeatMark} seat=${seat} index=${index} />
          <span class="who">
            <span class="entrant"><${Name} name=${nameOf(match, seat)} />${members[seat]?.veto && html`<${Badge}>veto<//>`}</span>
            ${withBot && html`<small><${Name} name=${match.seats[seat]} /></small>`}
          </span>
        </span>
      </th>
      ${
        plan
          ? agenda.issues.map(choice)
          : html`<td class="muted undecided" colspan=${agenda.issues.length}>${seat in members ? "No plan yet" : "Listening"}</td>`
      }
      <td class="numeric standing"><${Standing} match=${match} seat=${seat} /></td>
    </tr>`;
}

/** @param {{match: CouncilMatch, seat: string}} props */
function Standing({ match: { history, scores, waiting }, seat }) {
  const accept = history.findLast((entry) => entry.seat === seat)?.accept;
  return html`
    ${seat in waiting && html`<span class="hint">to move</span>`}
    ${accept !== undefined && html`<${Vote} accept=${accept} />`}
    ${scores && html` <b>${score(scores[seat], 2)}</b>`}`;
}

/** @param {{accept: boolean}} props */
export const Vote = ({ accept }) =>
  accept ? html`<${Badge} tone="good" icon="check">Yes<//>` : html`<${Badge} tone="bad" icon="cross">No<//>`;
