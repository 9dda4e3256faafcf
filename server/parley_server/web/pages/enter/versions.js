/** All that an entrant has handed in to a ladder, with each version's own record. */

import { Badge } from "../../components/badges.js";
import { Card } from "../../components/layout.js";
import { Table } from "../../components/table.js";
import { moment, number, score } from "../../lib/format.js";
import { html } from "../../lib/ui.js";

/** @import { MyStatus, Upload } from "../../lib/entry.js" */

/** @param {{tournament: import("../../lib/types.js").Tournament, status: MyStatus}} props */
export function VersionsCard({ tournament, status: { versions, may_submit } }) {
  const newestFirst = [...versions].reverse();
  const current = newestFirst.find(({ standing }) => standing);
  /** @param {Upload} version */
  function state(version) {
    const { trial, standing } = version;
    if (version === current) return { tone: "good", icon: "check", children: "Current" };
    if (standing) return { children: "Replaced" };
    if (trial && trial.verdict !== "works")
      return { tone: "bad", icon: "cross", children: "Failed its trial" };
    const isNext = version === newestFirst[0] && may_submit;
    return isNext
      ? {
          tone: "info",
          icon: "clock",
          children: trial || version.kind === "prompt" ? "Next" : "In its trial",
        }
      : { children: "Never played" };
  }
  /** @type {import("../../components/table.js").Column<Upload>[]} */
  const columns = [
    {
      heading: "Version",
      class: "wide",
      cell: (each) => html`
        <span class="row"><b>${each.version}</b><${Badge} ...${state(each)} /></span>
        <p class="hint"><bdi>${each.filename || "Prompt"}</bdi> · ${moment(each.submitted_at)}</p>`,
    },
    { heading: "Matches", numeric: true, cell: ({ standing }) => number(standing?.matches ?? 0) },
    { heading: "Mean", numeric: true, cell: ({ standing }) => score(standing?.mean) },
  ];
  const { uploads_per_day, ladder_matches } = tournament.settings;
  return html`
    <${Card} title="Your versions"
      hint=${`You may send ${number(uploads_per_day)} new ones in 24 hours. Each plays ${number(ladder_matches)} matches, and then only newcomers. The current one is ranked.`}>
      <${Table} label="Your versions" columns=${columns} rows=${newestFirst} pageSize=${6}
        rowKey=${(/** @type {Upload} */ each) => String(each.version)} />
    <//>`;
}

export const TAKING_OVER =
  "A new version takes over once it works. It starts with no matches and no rank, so leave it time before the close.";
