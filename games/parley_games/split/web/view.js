/** A match of `split`. */

import { Card, classes, Empty, html, Notice } from "/static/kit.js";
import { Board } from "./board.js";
import { Conversation } from "./conversation.js";
import { Reveal } from "./reveal.js";

export const stylesheet = ["board.css", "view.css", "move-form.css"].map(
  (name) => new URL(name, import.meta.url),
);

/**
 * @param {object} props
 * @param {import("./rules.js").SplitMatch} props.match
 * @param {import("./reveal.js").Analysis | null} [props.analysis]
 * @param {boolean} [props.compact]
 * @param {import("./move-form.js").View} [props.own]
 * @param {import("/static/lib/ui.js").Children} [props.children] Shown under the table.
 */
export default function SplitView({ match, analysis, compact, own, children }) {
  const values = match.scenario?.values;
  const board = html`<${Board} match=${match} values=${values ?? (own ? { [own.seat]: own.values } : {})} />`;
  if (compact) {
    return html`<div class="split-compact">${board}<${Conversation} match=${match} last=${2} /></div>`;
  }
  return html`
    <div class="split">
      <div class="stack"><div class="card">${board}</div>${children}</div>
      <${Card} class="talk" title="Conversation">
        ${match.history.length === 0 && html`<${Empty} title="No moves">${!match.ending && "Seat A opens."}<//>`}
        <div class=${classes(!values && !match.ending && "latest-in-view")} aria-live="polite">
          <${Conversation} match=${match} />
        </div>
      <//>
      ${values ? html`<${Reveal} match=${match} values=${values} analysis=${analysis} />` : html`<${StillSecret} match=${match} />`}
    </div>`;
}

/** @param {{match: import("./rules.js").SplitMatch}} props */
const StillSecret = ({ match }) => html`
  <${Notice}>
    ${
      match.ending
        ? "Every match here uses one scenario, so the values stay secret until the tournament is over."
        : "Each seat knows only what the items are worth to itself. The values are revealed at the end."
    }
  <//>`;
