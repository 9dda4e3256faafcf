/** Pairs in which one entrant may be feeding the other. Only the host sees them. */

import { Name } from "../../components/badges.js";
import { Card } from "../../components/layout.js";
import { Table } from "../../components/table.js";
import { number, score } from "../../lib/format.js";
import { botPage } from "../../lib/links.js";
import { useResource } from "../../lib/requests.js";
import { html } from "../../lib/ui.js";

/** @import { OneSidedPair } from "../../lib/entry.js" */

const REFRESH_MS = 15_000;

/** @param {{desk: import("./desk.js").Desk}} props */
export function OneSidedCard({ desk: { tournament, root, polling } }) {
  const version = `${polling.version} ${tournament.status}`;
  /** @type {OneSidedPair[] | undefined} */
  const pairs = useResource(`${root}/one-sided`, { ...polling, version, everyMs: REFRESH_MS }).data?.pairs;
  if (!pairs?.length) return null;
  /** @param {string} name */
  const link = (name) => html`<${Name} name=${name} href=${botPage(tournament.id, name)} />`;
  /** @type {import("../../components/table.js").Column<OneSidedPair>[]} */
  const columns = [
    {
      heading: "Pair",
      class: "wide",
      cell: ({ giver, gainer, stage }) =>
        html`<span class="entrant">${link(giver)} gives to ${link(gainer)}${stage > 0 && " in the final"}</span>`,
    },
    { heading: "Deals", numeric: true, minor: true, cell: ({ deals }) => number(deals) },
    { heading: "Lead", numeric: true, cell: ({ lead }) => score(lead, 2) },
    { heading: "Expected", numeric: true, cell: ({ expected_lead }) => score(expected_lead, 2) },
  ];
  return html`
    <${Card} class="needs-attention" title="One-sided deals"
      hint="These pairs' deals are far more one-sided than either's others. That is no proof of a favour, so read their matches before you rule.">
      <${Table} label="One-sided deals" columns=${columns} rows=${pairs} pageSize=${5}
        rowKey=${(/** @type {OneSidedPair} */ pair) => pairs.indexOf(pair)} />
    <//>`;
}
