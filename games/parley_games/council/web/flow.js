/** The debate, step by step. */

import { Badge, classes, FaultBadge, html, Name, SeatMark, tint } from "/static/kit.js";
import { indexOf, isInRound, isSameStep, nameOf, PHASES, plansOf, stepsOf, turnOf } from "./debate.js";
import { Vote } from "./positions.js";

/** @import { CouncilMatch, Critique, Entry, Plan } from "./types.js" */

const STANCES = {
  support: { tone: "good", icon: "check", children: "Supports" },
  accept: { icon: "minus", children: "Could accept" },
  object: { tone: "bad", icon: "cross", children: "Objects to" },
};

/**
 * @param {object} props
 * @param {CouncilMatch} props.match
 * @param {boolean} [props.latestFirst]
 * @param {boolean} [props.folded] Each step opens on demand.
 * @param {string[]} [props.reasons] For each entry of the history, why it was made.
 */
export function Flow({ match, latestFirst, folded, reasons }) {
  const steps = stepsOf(match.setup)
    .map((step) => ({ ...step, entries: match.history.filter((entry) => isSameStep(entry, step)) }))
    .filter(({ entries }) => entries.length > 0);
  return html`
    <div class="flow">
      ${(latestFirst ? steps.toReversed() : steps).map(
        (step) => html`
          <details key=${`${step.round} ${step.phase}`} open=${!folded}>
            <summary>${isInRound(step) && html`<span class="muted">Round ${step.round} · </span>`}${PHASES[step.phase]}</summary>
            <ul class="speeches">
              ${step.entries.map(
                (entry) => html`
                  <${Speech} key=${entry.seat} match=${match} entry=${entry} reason=${reasons?.[match.history.indexOf(entry)]} />`,
              )}
            </ul>
          </details>`,
      )}
    </div>`;
}

/** @param {{match: CouncilMatch, entry: Entry, reason?: string, brief?: boolean}} props */
export function Speech({ match, entry, reason, brief }) {
  const { seat, plan, critiques = {}, accept, message } = entry;
  const index = indexOf(match, seat);
  const fault = turnOf(match, entry)?.fault;
  const before = plansOf(match.history.slice(0, match.history.indexOf(entry)), seat).at(-1);
  const particulars = html`
    ${plan && html`<${PlanChips} plan=${plan} before=${before} />`}
    ${Object.entries(critiques).map(([of, critique]) => html`<${Stance} of=${nameOf(match, of)} critique=${critique} />`)}`;
  return html`
    <li class=${classes("speech", tint(index))}>
      <p class="entrant">
        <${SeatMark} seat=${seat} index=${index} /><${Name} name=${nameOf(match, seat)} />
        ${accept !== undefined && html`<${Vote} accept=${accept} />`}
      </p>
      ${message && html`<p class="said" dir="auto">${message}</p>`}
      ${!(brief && message) && particulars}
      ${fault && html`<p><${FaultBadge} fault=${fault} /></p>`}
      ${reason && html`<p class="hint why" dir="auto"><b>Why:</b> ${reason}</p>`}
    </li>`;
}

/** @param {Plan} changes */
const wanted = (changes) =>
  Object.entries(changes)
    .map(([issue, option]) => `${option} (${issue})`)
    .join(", ");

/** @param {{of: string, critique: Critique}} props */
const Stance = ({ of, critique: { stance, changes = {} } }) => html`
  <p class="stance">
    <${Badge} ...${STANCES[stance]} /> <bdi>${of}</bdi>
    ${Object.keys(changes).length > 0 && html`<small class="muted">would rather have: <bdi>${wanted(changes)}</bdi></small>`}
  </p>`;

/** @param {{plan: Plan, before?: Plan}} props What differs from `before` is marked. */
export const PlanChips = ({ plan, before = plan }) => html`
  <ul class="plan-chips">
    ${Object.entries(plan).map(
      ([issue, option]) => html`
        <li>
          <small><bdi>${issue}</bdi></small> <${option === before[issue] ? "span" : "mark"}><bdi>${option}</bdi><//>
        </li>`,
    )}
  </ul>`;
