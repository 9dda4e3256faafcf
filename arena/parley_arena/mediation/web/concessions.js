/** How the plan was reached: what each person gave up, and the debate's figures. */

import { Name } from "/static/components/badges.js";
import { LineChart } from "/static/components/chart.js";
import { Card, Figures } from "/static/components/layout.js";
import { number, percent, plural } from "/static/lib/format.js";
import { html } from "/static/lib/ui.js";

/** @import { Reply } from "./types.js" */

/** @param {{reply: Reply}} props */
export function Concessions({ reply: { agents, concessions, metrics } }) {
  const end = metrics.rounds + 1;
  const series = agents.map(({ name }) => {
    const { best_utility, rounds, final_utility } = concessions[name];
    const points = [
      [0, best_utility],
      ...rounds.map(({ round, utility }) => [round, utility]),
      [end, final_utility],
    ];
    return { name: html`<${Name} name=${name} />`, points };
  });
  /** @param {number} x */
  const stage = (x) => (x === 0 ? "Ideal" : x === end ? "Plan" : x < end ? `Round ${x}` : "");
  /** @param {{name: string}} agent */
  function givenUp({ name }) {
    const swaps = concessions[name].gave_up.map(
      ({ issue, wanted, got }) => `${wanted} for ${got} (${issue})`,
    );
    return html`<dt><bdi>${name}</bdi></dt><dd>Gave up ${swaps.join("; ") || "nothing"}.</dd>`;
  }
  return html`
    <${Card} title="Concessions" hint="How well each person's own offer suited them, from their ideal to the final plan.">
      <div class="with-aside">
        <div class="stack">
          <${LineChart} label="Concessions by round" series=${series} x=${{ whole: true, format: stage }} y=${{ values: [0.5, 1], format: percent }} />
        </div>
        <dl class="facts given-up">${agents.map(givenUp)}</dl>
      </div>
    <//>`;
}

/** @param {{metrics: Reply["metrics"]}} props */
export function Metrics({ metrics }) {
  /** @param {number} time */
  const seconds = (time) => `${number(time)} s`;
  const figures = [
    { label: "Possible plans", value: number(metrics.plans) },
    { label: "Plans that could pass", value: number(metrics.passing_plans) },
    { label: "Messages", value: number(metrics.messages), hint: plural(metrics.lost_turns, "lost turn") },
    {
      label: `Time for ${plural(metrics.rounds, "round")}`,
      value: seconds(metrics.total_seconds),
      hint: `${metrics.round_seconds.map(seconds).join(", ")}, then the vote`,
    },
  ];
  return html`<${Card}  title="In figures"><${Figures} figures=${figures} /><//>`;
}
