/** A match of `split`. */

import { Card } from "../../components/layout.js";
import { Empty, Notice } from "../../components/states.js";
import { classes, html } from "../../lib/ui.js";
import { Board } from "./board.js";
import { Conversation } from "./conversation.js";
import { Reveal } from "./reveal.js";

export const stylesheet = ["board.css", "view.css"].map((name) => new URL(name, import.meta.url));

/**
 * @param {object} props
 * @param {import("./rules.js").SplitMatch} props.match
 * @param {import("./reveal.js").Analysis | null} [props.analysis]
 * @param {boolean} [props.compact]
 * @param {import("./rules.js").KnownValues} [props.ownValues] Those of a person who holds a seat.
 * @param {import("../../lib/ui.js").Children} [props.children] Shown under the table.
 */
export default function SplitView({ match, analysis, compact, ownValues = {}, children }) {
  const values = match.scenario?.values;
  const board = html`<${Board} match=${match} values=${values ?? ownValues} />`;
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
