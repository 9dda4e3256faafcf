/** One pair's match, over the debrief. */

import { Dialog } from "../../components/dialog.js";
import { Loaded, Notice } from "../../components/states.js";
import { MatchView } from "../../games/view.js";
import { sentence } from "../../lib/format.js";
import { matchPage } from "../../lib/links.js";
import { useResource } from "../../lib/requests.js";
import { html } from "../../lib/ui.js";

/** @param {{id: string, roles: Record<string, string> | null, onClose: () => void}} props `roles` stand in for the names. */
export function Transcript({ id, roles, onClose }) {
  const record = useResource(`/api${matchPage(id)}/transcript`);
  /** @param {{match: import("../../lib/types.js").Match, analysis: unknown}} transcript */
  const view = ({ match, analysis }) =>
    html`
    ${match.reason && html`<${Notice} tone="warn">${sentence(match.reason)}<//>`}
    <${MatchView} match=${roles ? { ...match, seats: roles, tournament: "" } : match} analysis=${analysis} />`;
  return html`
    <${Dialog} title=${`Match #${id.split(".")[1]}`} onClose=${onClose}>
      <div class="stack"><${Loaded} resource=${record}>${view}<//></div>
    <//>`;
}
