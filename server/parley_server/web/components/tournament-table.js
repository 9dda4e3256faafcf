/** A list of tournaments. */

import { number, titleAmong, words } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { StatusBadge } from "./badges.js";
import { Table } from "./table.js";

/** @import { Summary } from "../lib/types.js" */

/** @param {{tournaments: Summary[], pageOf: (id: string) => string, pageSize: number}} props */
export function TournamentTable({ tournaments, pageOf, pageSize }) {
  /** @type {import("./table.js").Column<Summary>[]} */
  const columns = [
    {
      heading: "Tournament",
      class: "wide",
      cell: (each) => html`
        <a class="name" href=${pageOf(each.id)}><bdi>${titleAmong(each, tournaments)}</bdi></a>
        <p class="hint">${words(each.game)} · ${words(each.format).toLowerCase()}</p>`,
    },
    { heading: "Entrants", numeric: true, minor: true, cell: ({ entrant_count }) => number(entrant_count) },
    { heading: "Played", numeric: true, minor: true, cell: ({ played }) => number(played) },
    { heading: "Status", numeric: true, cell: ({ status }) => html`<${StatusBadge} status=${status} />` },
  ];
  return html`
    <${Table} label="Tournaments" columns=${columns} rows=${tournaments} pageSize=${pageSize}
      rowKey=${(/** @type {Summary} */ each) => each.id} />`;
}
