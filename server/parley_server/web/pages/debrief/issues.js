/** For each issue, what the pairs chose against what was efficient. */

import { Badge, tint } from "../../components/badges.js";
import { Card } from "../../components/layout.js";
import { amount, number, plural } from "../../lib/format.js";
import { classes, html } from "../../lib/ui.js";

/** @import { Debrief, DebriefedIssue } from "../../lib/lessons.js" */

const MOST_OPTIONS = 12;
const KINDS = {
  shared: { tone: "good", children: "No conflict" },
  tradable: { tone: "info", children: "Worth trading" },
  opposed: { children: "Opposed" },
};

/** @param {{debrief: Debrief}} props */
export const Issues = ({ debrief: { issues, roles, deals } }) =>
  issues.length > 0 &&
  html`
    <${Card} title="Issue by issue" hint="An efficient option gives the two sides the most in sum.">
      <div class="issues">${issues.map((issue) => html`<${Issue} issue=${issue} roles=${roles} deals=${deals} />`)}</div>
    <//>`;

/** @param {{issue: DebriefedIssue, roles: Record<string, string>, deals: number}} props */
function Issue({ issue: { name, kind, options }, roles, deals }) {
  const hasBest = !options.every(({ efficient }) => efficient);
  const shown =
    options.length > MOST_OPTIONS
      ? options.filter(({ chosen, efficient }) => chosen || (hasBest && efficient))
      : options;
  const found = options.reduce((sum, { efficient, chosen }) => sum + (efficient ? chosen : 0), 0);
  return html`
    <section class="debriefed-issue">
      <header class="row"><h3><bdi>${name}</bdi></h3><${Badge} ...${KINDS[kind]} /></header>
      <table aria-label=${name}>
        <thead>
          <tr>
            <th scope="col">Option</th>
            ${Object.values(roles).map((role, i) => html`<th scope="col" class=${`numeric ${tint(i)}`}><bdi>${role}</bdi></th>`)}
            <th scope="col">Chosen</th>
          </tr>
        </thead>
        <tbody>
          ${shown.map(
            (option) => html`
              <tr class=${classes(hasBest && option.efficient && "efficient")}>
                <td><bdi>${option.name}</bdi>${hasBest && option.efficient && html` <abbr title="Efficient">★</abbr>`}</td>
                ${Object.keys(roles).map((seat) => html`<td class="numeric">${amount(option.worth[seat])}</td>`)}
                <td><span class="tally" style=${{ "--share": option.chosen / (deals || 1) }}>${number(option.chosen)}</span></td>
              </tr>`,
          )}
        </tbody>
      </table>
      <p class="hint">
        ${hasBest ? `${number(found)} of ${plural(deals, "deal")} chose ★, the efficient option.` : "Every option has the same sum."}
        ${shown.length < options.length && ` Nobody chose the other ${number(options.length - shown.length)}.`}
      </p>
    </section>`;
}
