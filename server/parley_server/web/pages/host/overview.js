/** Every tournament on this server. */

import { StatusBadge } from "../../components/badges.js";
import { Empty, Loaded } from "../../components/states.js";
import { Table } from "../../components/table.js";
import { withQuery } from "../../lib/api.js";
import { moment, number, titleOf, words } from "../../lib/format.js";
import { useResource } from "../../lib/requests.js";
import { html } from "../../lib/ui.js";

/** @import { Summary } from "../../lib/types.js" */

/** @param {string} tournament */
export const consolePage = (tournament) => withQuery("/host", { tournament });

/** @type {import("../../components/table.js").Column<Summary>[]} */
const COLUMNS = [
  {
    heading: "Tournament",
    class: "wide",
    cell: (each) => html`
      <a class="name" href=${consolePage(each.id)}><bdi>${titleOf(each)}</bdi></a>
      <p class="hint">${words(each.game)} · ${words(each.format).toLowerCase()}</p>`,
  },
  { heading: "Created", numeric: true, minor: true, cell: ({ created_at }) => moment(created_at) },
  { heading: "Entrants", numeric: true, minor: true, cell: ({ entrant_count }) => number(entrant_count) },
  { heading: "Played", numeric: true, minor: true, cell: ({ played }) => number(played) },
  { heading: "Status", numeric: true, cell: ({ status }) => html`<${StatusBadge} status=${status} />` },
];

export function Overview() {
  /** @param {{tournaments: Summary[]}} list */
  const table = ({ tournaments }) =>
    tournaments.length === 0
      ? html`<${Empty} title="No tournaments yet"><a href="/host?new">Create the first</a>: it needs only a title.<//>`
      : html`<${Table} label="Tournaments" columns=${COLUMNS} rows=${tournaments} pageSize=${15}
          rowKey=${(/** @type {Summary} */ each) => each.id} />`;
  const resource = useResource("/api/tournaments", { everyMs: 5_000 });
  return html`<div class="card"><${Loaded} resource=${resource}>${table}<//></div>`;
}
