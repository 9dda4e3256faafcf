/** The plan, each constraint's verdict on it, and the ways out of a conflict. */

import { Badge, Name, SeatMark, tint } from "/static/components/badges.js";
import { Button } from "/static/components/forms.js";
import { Icon } from "/static/components/icons.js";
import { Card } from "/static/components/layout.js";
import { Notice } from "/static/components/states.js";
import { demand, money, shown } from "/static/games/council/wording.js";
import { percent, sentence } from "/static/lib/format.js";
import { mediationPage } from "/static/lib/links.js";
import { classes, html } from "/static/lib/ui.js";

/** @import { Issue, Plan } from "/static/games/council/types.js" */
/** @import { Agent, Poll, Reply } from "./types.js" */

const VERDICTS = {
  met: { tone: "good", icon: "check", word: "Met" },
  violated: { tone: "bad", icon: "cross", word: "Broken" },
  unknown: { tone: "warn", icon: "alert", word: "Can't tell" },
  missed: { tone: "muted", icon: "minus", word: "Not met" },
};

const STATUSES = {
  agreed: { tone: "good", icon: "check", children: "Agreed" },
  needs_checking: { tone: "warn", icon: "alert", children: "Needs checking" },
  no_agreement: { tone: "bad", icon: "cross", children: "No agreement" },
};

/** @param {{reply: {status: Reply["status"], is_what_if?: boolean}}} props */
export const Agreement = ({ reply: { status, is_what_if } }) =>
  is_what_if && status === "agreed"
    ? html`<${Badge}>Would be agreed<//>`
    : html`<${Badge} ...${STATUSES[status]} />`;

/** @param {{issues: Issue[], choices: Plan, currency: string | null}} props */
function Choices({ issues, choices, currency }) {
  return issues.map(({ name, options }) => {
    const option = options.find((each) => each.name === choices[name]);
    const notes = [option?.cost != null && money(option.cost, currency), ...(option?.tags ?? [])];
    return html`
      <div>
        <dt><bdi>${name}</bdi></dt>
        <dd><bdi>${choices[name]}</bdi></dd>
        <dd class="hint">${notes.filter(Boolean).join(", ")}</dd>
      </div>`;
  });
}

/** @param {{brief: Record<string, string[]>}} props */
const Brief = ({ brief }) =>
  Object.entries(brief).map(
    ([heading, things]) => html`<div><dt>${heading}</dt><dd><bdi>${things.join(", ")}</bdi></dd></div>`,
  );

/** @param {{items: string[]}} props */
const ToCheck = ({ items }) => html`
  <${Notice} tone="warn">
    <b>Check ${items.length > 1 ? "these" : "this"} before you rely on the plan</b>
    <ul class="to-check">${items.map((item) => html`<li dir="auto">${item}.</li>`)}</ul>
  <//>`;

/** @param {{reply: Reply}} props */
export function Outcome({ reply }) {
  const { brief, cost, currency, summary, explanation } = reply.final_plan;
  const title = reply.is_valid ? (brief ? "Your brief" : "The plan") : "The plan that came nearest";
  const notes = reply.warnings.filter((warning) => !reply.to_check.includes(warning.slice(0, -1)));
  return html`
    <${Card} class=${classes("outcome", reply.is_what_if && "what-if")} title=${reply.is_what_if ? `${title}, in this what-if` : title} actions=${html`<${Agreement} reply=${reply} />`}>
      ${reply.to_check.length > 0 ? html`<${ToCheck} items=${reply.to_check} />` : html`<p class="muted">${summary}</p>`}
      <div class="outcome-body">
        <dl class="decisions">${brief ? html`<${Brief} brief=${brief} />` : html`<${Choices} issues=${reply.issues} ...${reply.final_plan} />`}</dl>
        <div class="headlines">
          <${Harmony} reply=${reply} />
          ${
            cost !== null &&
            html`<p><b class="figure">${money(cost, currency)}</b>
              <span class="hint">${reply.options_source === "estimated" ? "each, estimated" : "each"}</span></p>`
          }
        </div>
      </div>
      ${explanation && html`<p class="hint" dir="auto">The mediator: <q>${explanation}</q></p>`}
      ${notes.map((note) => html`<${Notice} tone="warn">${sentence(note)}<//>`)}
    <//>`;
}

/** @param {{poll: Poll}} props */
export function PollResult({ poll: { result, choices, mediation } }) {
  const inFull =
    mediation && html`<div><${Button} href=${mediationPage(mediation)}>Open the plan in full<//></div>`;
  if (!result) return inFull;
  const { status, cost, currency, to_check, conflict, fixes, debate } = result;
  return html`
    <${Card} class="outcome" title=${status === "no_agreement" ? "The plan that came nearest" : "The plan"}
      actions=${html`<${Agreement} reply=${result} />`}>
      ${to_check.length > 0 && html`<${ToCheck} items=${to_check} />`}
      ${
        conflict.length > 0 &&
        html`<${Notice} tone="bad">
          <b>No plan meets all of this</b>
          <ul class="to-check">${conflict.map((need) => html`<li dir="auto">${sentence(need)}</li>`)}</ul>
          ${fixes.map((fix) => html`<p>One way out: ${fix}.</p>`)}
          <p>Change an answer or add an option, and start again.</p>
        <//>`
      }
      <dl class="decisions"><${Choices} issues=${choices.issues} choices=${result.choices} currency=${currency} /></dl>
      ${cost !== null && html`<p><b>${money(cost, currency)}</b> each</p>`}
      <p class="hint" dir="auto">The mediator: <q>${result.explanation}</q></p>
      <details class="more">
        <summary>The debate</summary>
        ${debate.map(([who, said]) => html`<p dir="auto"><b>${who}:</b> ${said}</p>`)}
      </details>
      ${inFull}
    <//>`;
}

/** @param {{reply: Reply}} props */
const Harmony = ({ reply: { harmony_score, status } }) => html`
  <p class=${`harmony ${STATUSES[status].tone}`} style=${{ "--share": harmony_score }}>
    <b class="figure">${percent(harmony_score)}</b><span class="hint">harmony</span>
  </p>`;

/** @param {{reply: Reply}} props */
export const Verdicts = ({ reply }) => html`
  <${Card} title="How it suits each person"
    hint="The referee checks every need against the plan. Harmony is an average of how well it suits each, in which the least happy counts most.">
    <div class="verdicts">
      ${reply.agents.map((agent, index) => html`<${Person} agent=${agent} index=${index} currency=${reply.final_plan.currency} />`)}
    </div>
  <//>`;

/** @param {{agent: Agent, index: number, currency: string | null}} props */
function Person({ agent, index, currency }) {
  const { name, seat, constraints, utility, checks, preferences_met, unread } = agent;
  const lines = [
    ...checks.map(({ constraint, value, verdict, reason }) => {
      return {
        ...VERDICTS[verdict],
        text: demand(constraint, value, constraints.currency ?? currency),
        reason,
      };
    }),
    ...constraints.preferences.map((wish) => {
      return {
        ...VERDICTS[preferences_met.includes(wish) ? "met" : "missed"],
        text: `Would like ${shown(wish)}`,
        reason: "",
      };
    }),
    ...unread.map((clause) => ({
      ...VERDICTS.unknown,
      text: `“${clause}”`,
      reason: "not understood",
    })),
  ];
  const isInDoubt = unread.length > 0 || checks.some(({ verdict }) => verdict === "unknown");
  return html`
    <div class=${`panel stack ${tint(index)}`} role="group" aria-label=${name}>
      <p class="entrant">
        <${SeatMark} seat=${seat} index=${index} /><${Name} name=${name} />
        ${agent.veto && html`<${Badge}>veto<//>`}
        ${agent.accepted ? html`<${Badge} tone="good">Voted yes<//>` : html`<${Badge} tone="bad">Voted no<//>`}
      </p>
      <div class="progress">
        <p><span>Suits them${isInDoubt && ", if it checks out"}</span><b>${percent(utility)}</b></p>
        <progress aria-label=${`How well the plan suits ${name}`} value=${utility} />
      </div>
      <ul class="checks">
        ${lines.map(
          ({ tone, icon, word, text, reason }) => html`
            <li>
              <span class=${`sign ${tone}`}><${Icon} name=${icon} /><span class="unseen">${word}: </span></span>
              <span><bdi>${text}</bdi>${reason && html`<small class="hint">${reason}</small>`}</span>
            </li>`,
        )}
        ${lines.length === 0 && html`<li class="muted">Asked for nothing.</li>`}
      </ul>
    </div>`;
}

/** @param {{reply: Reply, simulation: import("./what-if.js").Simulation}} props */
export const Conflict = ({ reply: { conflict, fixes }, simulation }) =>
  conflict &&
  html`
    <${Card} class="needs-attention bad" title="These needs can't all be met" hint=${conflict.summary}>
      ${fixes.length > 0 && html`<h3>Any one of these would let a plan pass</h3>`}
      <ul class="choices">
        ${fixes.map(
          ({ summary, changes }) => html`
            <li>
              <p>${sentence(summary)}</p>
              <${Button} busy=${simulation.busy} onClick=${() => simulation.run(changes)}>Try this<//>
            </li>`,
        )}
      </ul>
    <//>`;
