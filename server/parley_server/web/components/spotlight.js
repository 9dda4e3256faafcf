/** The match in the spotlight. */

import { MatchView } from "../games/view.js";
import { matchPage } from "../lib/links.js";
import { html } from "../lib/ui.js";
import { Badge } from "./badges.js";
import { Button } from "./forms.js";
import { Card } from "./layout.js";

/**
 * Children are shown while there is no match.
 * @param {{spotlight: import("../lib/spotlight.js").Spotlight, children: import("../lib/ui.js").Children}} props
 */
export function Spotlight({ spotlight: { match, isLive, paused, setPaused, next }, children }) {
  if (!match) return html`<${Card} class="spotlight" title="At the table">${children}<//>`;
  const actions = html`
    <a class="hint" href=${matchPage(match.id)}>Match ${match.id}</a>
    ${isLive ? html`<${Badge} tone="live">Live<//>` : html`<${Badge}>Replay<//>`}
    <span class="spotlight-controls">
      <${Button} kind="quiet" icon=${paused ? "play" : "pause"} label=${paused ? "Go on" : "Hold this move"}
        onClick=${() => setPaused(!paused)} />
      <${Button} kind="quiet" icon="last" label="Next match" onClick=${next} />
    </span>`;
  return html`
    <${Card} class="spotlight" title="At the table" actions=${actions}><${MatchView} match=${match} compact /><//>`;
}
