/** Changing one person's constraints, and the two results side by side. */

import { Button, Form, Select } from "/static/components/forms.js";
import { Card } from "/static/components/layout.js";
import { Loaded, Loading, Problem } from "/static/components/states.js";
import { money, wishesOf } from "/static/games/council/wording.js";
import { NOTHING, percent, sentence } from "/static/lib/format.js";
import { useQuery } from "/static/lib/hooks.js";
import { mediationPage } from "/static/lib/links.js";
import { useAction } from "/static/lib/requests.js";
import { html, useEffect, useRef, useState } from "/static/lib/ui.js";
import { Agreement } from "./outcome.js";
import { useReply } from "./service.js";
import { WishFields, wishesFrom, withWishes } from "./wishes.js";

/** @import { Children } from "/static/lib/ui.js" */
/** @import { Changes, Reply } from "./types.js" */
/** @typedef {ReturnType<typeof useSimulation>} Simulation */

/**
 * Both runs are mediations of their own, so their ids in the address bring the comparison back.
 * @param {Reply} reply
 * @param {import("./service.js").Service} service
 */
export function useSimulation(reply, service) {
  const [before, setBefore] = useQuery("before");
  const [after, setAfter] = useQuery("after");
  const action = useAction(async (/** @type {Changes} */ changes) => {
    const post = await service.open();
    const { id, baseline } = await post("/api/simulate", { ...reply.request, changes });
    setBefore(baseline.id);
    setAfter(id);
  });
  return { ...action, ids: { before, after }, before: useReply(before), after: useReply(after) };
}

/** @param {{reply: Reply, simulation: Simulation}} props */
export function WhatIf({ reply: { agents }, simulation }) {
  const [name, setName] = useState(agents[0].name);
  const agent = agents.find((each) => each.name === name) ?? agents[0];
  const pane = useRef(/** @type {HTMLElement | null} */ (null));
  const { busy, error, ids, before, after } = simulation;
  const hasRun = useRef(false);
  hasRun.current ||= busy;
  // A conflict's fix is tried from further up the page.
  useEffect(() => {
    if (hasRun.current) pane.current?.scrollIntoView({ block: "nearest" });
  }, [busy, before.data, after.data]);

  const comparison = () =>
    html`<${Loaded} resource=${before}>${() => html`<${Comparison} before=${before.data} after=${after.data} />`}<//>`;
  function result() {
    if (busy) return html`<${Loading}>Debating it again…<//>`;
    if (ids.before && ids.after) return html`<${Loaded} resource=${after}>${comparison}<//>`;
    return html`<p class="state">The two results appear here, side by side.</p>`;
  }
  return html`
    <${Card} title="What if…" hint="Change what one person needs. The debate is run again on the same options, and this plan stays as it is.">
      <div class="columns">
        <div class="stack">
          <${Select} label="Whose needs change?" value=${name} onChange=${setName} options=${agents.map((each) => each.name)} />
          <${Amendment} key=${name} agent=${agent} simulation=${simulation} />
        </div>
        <div class="panel comparison" ref=${pane} aria-live="polite"><${Problem} error=${error} />${result()}</div>
      </div>
    <//>`;
}

/** @param {{agent: import("./types.js").Agent, simulation: Simulation}} props */
function Amendment({ agent: { name, constraints }, simulation }) {
  const [wishes, setWishes] = useState(() => wishesFrom(constraints));
  return html`
    <${Form} onSubmit=${() => simulation.run({ [name]: withWishes(constraints, wishes) })}>
      <${WishFields} value=${wishes} onChange=${setWishes} />
      <div><${Button} kind="primary" type="submit" busy=${simulation.busy}>See what changes<//></div>
    <//>`;
}

/** @param {{before: Reply, after: Reply}} props */
function Comparison({ before, after }) {
  /** @type {(heading: string, read: (reply: Reply) => string | undefined) => Children} */
  function row(heading, read) {
    const [was, now] = [read(before) ?? NOTHING, read(after) ?? NOTHING];
    return html`
      <tr>
        <th scope="row"><bdi>${heading}</bdi></th>
        <td><bdi>${was}</bdi></td>
        <td><${was === now ? "span" : "mark"}><bdi>${now}</bdi><//></td>
      </tr>`;
  }
  /** @param {Reply} reply */
  const cost = ({ final_plan: { cost, currency } }) => (cost === null ? undefined : money(cost, currency));
  /** @param {Reply} reply */
  const toCheck = ({ to_check }) => to_check.map(sentence).join(" ") || undefined;
  const issues = new Set([...before.issues, ...after.issues].map(({ name }) => name));
  return html`
    <table aria-label="The two results">
      <thead><tr><td /><th scope="col">As it is</th><th scope="col">What if</th></tr></thead>
      <tbody>
        ${before.agents.map(({ name }, i) => {
          const [was, now] = [before, after].map(({ agents, final_plan }) =>
            agents[i] ? wishesOf(agents[i].constraints, final_plan.currency) : [],
          );
          const only = (/** @type {string[]} */ these, /** @type {string[]} */ others) =>
            these.filter((wish) => !others.includes(wish)).join("; ") || undefined;
          const differs = only(was, now) || only(now, was);
          return (
            differs && row(`${name} asks`, (reply) => (reply === before ? only(was, now) : only(now, was)))
          );
        })}
        <tr>
          <th scope="row">Result</th>
          ${[before, after].map((reply) => html`<td><${Agreement} reply=${reply} /></td>`)}
        </tr>
        ${(toCheck(before) || toCheck(after)) && row("To check", toCheck)}
        ${[...issues].map((issue) => row(issue, ({ final_plan }) => final_plan.choices[issue]))}
        ${(cost(before) || cost(after)) && row("Cost each", cost)}
        ${row("Harmony", ({ harmony_score }) => percent(harmony_score))}
        ${before.agents.map(({ name }, i) => row(`Suits ${name}`, ({ agents }) => percent(agents[i]?.utility)))}
      </tbody>
    </table>
    ${after.conflict && html`<p class="hint">${after.conflict.summary}</p>`}
    <div class="form-actions"><${Button} href=${mediationPage(after.id)}>Open the what-if in full<//></div>`;
}
