/** A match of `council`. */

import { Card, Empty, html, Notice, Seats } from "/static/kit.js";
import { Flow, Speech } from "./flow.js";
import { Positions, Stage } from "./positions.js";
import { Reveal } from "./reveal.js";

export const stylesheet = new URL("view.css", import.meta.url);

/** @param {{match: import("./types.js").CouncilMatch, analysis?: import("./types.js").Analysis | null, compact?: boolean, children?: unknown}} props */
export default function CouncilView({ match, analysis, compact, children }) {
  const { setup, history, scenario, ending } = match;
  const latest = history.at(-1);
  if (compact) {
    return html`
      <div class="council-compact">
        <${Stage} match=${match} /><${Positions} match=${match} withBots />
        <ul class="speeches">${latest && html`<${Speech} key=${history.length} match=${match} entry=${latest} brief />`}</ul>
      </div>`;
  }
  const parties = Object.keys(setup.members).length;
  const rule = `A plan needs ${setup.quorum === parties ? "everyone's vote" : `${setup.quorum} votes of ${parties}, and every veto's`}.`;
  return html`
    <${Seats} match=${match} />
    <${Card} title=${setup.agenda.context || "On the table"} hint=${`${rule} A fresh change of mind is marked.`}>
      <${Stage} match=${match} /><${Positions} match=${match} />
      ${ending === "no_deal" && html`<${Shortfall} match=${match} unsatisfied=${analysis?.unsatisfied} />`}
    <//>
    ${children}
    ${
      scenario
        ? html`<${Reveal} match=${match} parties=${scenario.parties} analysis=${analysis} />`
        : html`<${Notice}>What each party wants is secret until ${ending ? "the tournament is over" : "the end"}.<//>`
    }
    <${Card} title="The debate">
      ${!latest && html`<${Empty} title="No moves">Proposals are sealed, and shown once all are in.<//>`}
      <${Flow} match=${match} latestFirst=${!ending} />
    <//>`;
}

/**
 * Why a plan failed although the votes were there.
 * @param {{match: import("./types.js").CouncilMatch, unsatisfied?: string[]}} props
 */
function Shortfall({ match: { setup, history }, unsatisfied }) {
  const ayes = history.filter(({ accept }) => accept).map(({ seat }) => setup.members[seat].name);
  const uncounted = unsatisfied?.filter((name) => ayes.includes(name));
  if (uncounted ? uncounted.length === 0 : ayes.length < setup.quorum) return null;
  const who = uncounted
    ? `That is so for ${new Intl.ListFormat("en").format(uncounted)}.`
    : "Whose they are is secret for now.";
  return html`<${Notice} tone="warn">A yes does not count if the plan is below its party's threshold, or breaks a need. ${who}<//>`;
}
