/** What the prompts may cost, and the cap on it. */

import { Button, Form, Input } from "../../components/forms.js";
import { Card, Figures } from "../../components/layout.js";
import { Loaded, Notice, Problem } from "../../components/states.js";
import { request } from "../../lib/api.js";
import { number } from "../../lib/format.js";
import { useAction, useResource } from "../../lib/requests.js";
import { html, useState } from "../../lib/ui.js";

/** @import { Budget } from "../../lib/entry.js" */
/** @import { Desk } from "./desk.js" */

/** @param {{desk: Desk}} props */
export function BudgetCard({ desk }) {
  /** @param {Budget} budget */
  const contents = (budget) => html`
    <${Figures} figures=${figuresOf(budget)} />
    ${desk.tournament.status !== "finished" && html`<${Spending} desk=${desk} budget=${budget} />`}`;
  return html`
    <${Card} title="Prompt budget" hint="Prompts are played on your model key.">
      <${Loaded} resource=${useResource(`${desk.root}/budget`, desk.polling)}>${contents}<//>
    <//>`;
}

/** @param {Budget} budget */
const figuresOf = ({ entrants, most_calls, cap, calls }) => [
  { label: "Prompts", value: number(entrants.length) },
  { label: "Calls at worst", value: most_calls === null ? "No end" : number(most_calls) },
  {
    label: "Calls made",
    value: number(calls),
    hint: cap === null ? "No cap set" : `of a cap of ${number(cap)}`,
  },
];

/** @param {{desk: Desk, budget: Budget}} props */
function Spending({ desk, budget }) {
  const [cap, setCap] = useState(String(budget.cap ?? ""));
  const action = useAction(async () => {
    await request("PUT", `${desk.root}/budget`, { token: desk.token, body: { cap: Number(cap) } });
    desk.refresh();
  });
  const warning = warningOf(desk, budget);
  return html`
    ${warning && html`<${Notice} tone="warn">${warning}<//>`}
    <${Form} onSubmit=${action.run}>
      <div class="sieve">
        <${Input} label="Cap on model calls" type="number" min="0" required value=${cap} onChange=${setCap} />
        <${Button} type="submit" busy=${action.busy}>Set the cap<//>
      </div>
      <${Problem} error=${action.error} />
    <//>
    <p class="hint">At the cap, prompted matches wait, and nobody loses a turn.</p>`;
}

/** @type {(desk: Desk, budget: Budget) => string | undefined} */
function warningOf({ attendance }, { entrants, cap, calls }) {
  if (entrants.length === 0) return;
  if (cap === null) return "No prompt is played until you set a cap.";
  if (calls >= cap) return "The cap is reached, so prompted matches are waiting. Raise it to go on.";
  const obstacles = attendance.data?.entrants.filter((each) => each.prompted).map((each) => each.obstacle);
  if (obstacles?.includes("model failing")) return "The model is failing. The server's log says why.";
}
