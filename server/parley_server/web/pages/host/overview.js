/** Every tournament on this server. */

import { Empty, Loaded } from "../../components/states.js";
import { TournamentTable } from "../../components/tournament-table.js";
import { consolePage } from "../../lib/links.js";
import { useResource } from "../../lib/requests.js";
import { html } from "../../lib/ui.js";

export function Overview() {
  /** @param {{tournaments: import("../../lib/types.js").Summary[]}} list */
  const table = ({ tournaments }) =>
    tournaments.length === 0
      ? html`<${Empty} title="No tournaments yet"><a href="/host?new">Create the first</a>: it needs only a title.<//>`
      : html`<${TournamentTable} tournaments=${tournaments} pageOf=${consolePage} pageSize=${15} />`;
  const resource = useResource("/api/tournaments", { everyMs: 5_000 });
  return html`<div class="card"><${Loaded} resource=${resource}>${table}<//></div>`;
}
