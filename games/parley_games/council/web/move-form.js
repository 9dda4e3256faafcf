/** Making a move: pick a plan, take a stance on the others' plans, or vote. */

import { Button, Card, Form, html, Input, number, Select, useState } from "/static/kit.js";
import { MEDIATOR, PHASES } from "./debate.js";
import { PlanChips } from "./flow.js";
import { wishesOf } from "./wording.js";

/** @import { Plan, View } from "./types.js" */

const MESSAGE_LENGTH = 500;
const STANCES = [
  ["support", "Support"],
  ["accept", "Could accept"],
  ["object", "Object"],
];

/** @param {{view: View, isOwed: boolean, onMove: (move: object) => boolean}} props */
export function MoveForm({ view: { seat, phase, setup, parties, table }, isOwed, onMove }) {
  const [picked, setPicked] = useState(/** @type {Plan} */ ({}));
  const [stances, setStances] = useState(/** @type {Record<string, string>} */ ({}));
  const [message, setMessage] = useState("");
  const { issues, currency } = setup.agenda;
  const { scores, threshold = null, constraints } = parties[seat] ?? {};
  /** @param {Plan} plan */
  const pointsOf = (plan) => issues.reduce((sum, { name }) => sum + (scores?.[name]?.[plan[name]] ?? 0), 0);
  /** @param {Plan} plan */
  const worth = (plan) => scores && `Worth ${number(pointsOf(plan))} to you.`;
  /** @param {string} other */
  const stanceOn = (other) =>
    stances[other] ?? (scores && pointsOf(table[other]) < (threshold ?? 0) ? "object" : "accept");
  const plan = Object.fromEntries(
    issues.map(({ name, options }) => [name, picked[name] ?? table[seat]?.[name] ?? options[0].name]),
  );
  const others = Object.keys(table).filter((other) => other !== seat);

  /** @param {object} move */
  function send(move) {
    if (!isOwed || !onMove({ ...move, message })) return;
    setMessage("");
    setStances({});
  }
  const critiques = () => Object.fromEntries(others.map((other) => [other, { stance: stanceOn(other) }]));
  const submit = () =>
    phase !== "ratification" && send(phase === "critique" ? { critiques: critiques() } : { plan });

  function fields() {
    if (phase === "ratification")
      return html`<${PlanChips} plan=${table[MEDIATOR]} /><p>${worth(table[MEDIATOR])}</p>`;
    if (phase === "critique") {
      return others.map(
        (other) => html`
          <${Select} label=${`${setup.members[other].name}'s plan`} options=${STANCES} value=${stanceOn(other)}
            hint=${[`${Object.values(table[other]).join(", ")}.`, worth(table[other])].join(" ")}
            onChange=${(/** @type {string} */ stance) => setStances({ ...stances, [other]: stance })} />`,
      );
    }
    /** @type {(issue: string, option: string) => string} */
    const label = (issue, option) =>
      scores ? `${option} (${number(scores[issue]?.[option] ?? 0)})` : option;
    return html`
      <div class="fields">
        ${issues.map(
          ({ name, options }) => html`
            <${Select} label=${name} value=${plan[name]} options=${options.map((each) => [each.name, label(name, each.name)])}
              onChange=${(/** @type {string} */ option) => setPicked({ ...picked, [name]: option })} />`,
        )}
      </div>
      <p>${worth(plan)}</p>`;
  }
  const needs = [
    ...(threshold === null ? [] : [`You need ${number(threshold)}: below that, your yes does not count`]),
    ...(constraints ? wishesOf(constraints, currency) : []),
  ];
  return html`
    <${Card} title=${isOwed ? `Your move: ${PHASES[phase].toLowerCase()}` : "Waiting for the others"} hint=${needs.join(" · ")}>
      ${
        isOwed &&
        html`<${Form} onSubmit=${submit}>
          ${fields()}
          <${Input} label="Message (optional)" maxlength=${MESSAGE_LENGTH} value=${message} onChange=${setMessage} />
          <div class="row">
            ${
              phase === "ratification"
                ? html`<${Button} kind="primary" onClick=${() => send({ accept: true })}>Vote yes<//>
                    <${Button} onClick=${() => send({ accept: false })}>Vote no<//>`
                : html`<${Button} kind="primary" type="submit">${phase === "critique" ? "Send stances" : "Propose"}<//>`
            }
          </div>
        <//>`
      }
    <//>`;
}
