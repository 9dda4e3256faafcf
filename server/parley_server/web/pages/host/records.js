/** What a host keeps: the files of results, and the audit log. */

import { Download } from "../../components/downloads.js";
import { Card } from "../../components/layout.js";
import { SecretHashes } from "../../components/secret-hash.js";
import { Loaded } from "../../components/states.js";
import { Table } from "../../components/table.js";
import { moment, words } from "../../lib/format.js";
import { matchPage } from "../../lib/links.js";
import { useResource } from "../../lib/requests.js";
import { html } from "../../lib/ui.js";
import { EVERYONE } from "./controls.js";

/** @import { AuditEntry } from "../../lib/entry.js" */
/** @import { Desk } from "./desk.js" */

/** @param {{desk: Desk}} props */
export function Downloads({ desk: { tournament, root, token } }) {
  const { id, status } = tournament;
  /** @type {(query: string, suffix: string) => object} */
  const file = (query, suffix) => ({ path: `${root}/export${query}`, filename: id + suffix, token });
  return html`
    <${Card} title="Downloads" hint=${status !== "finished" && "These hold the results so far."}>
      <ul class="choices">
        <${Download} title="Gradebook" ...${file("?format=csv", ".csv")}>
          A spreadsheet with each entrant's results and the roster's columns.
        <//>
        <${Download} title="Every match" ...${file("", ".jsonl")}>
          Fit to publish: it has neither notes nor your reasons. Anyone can check it with <code>parley verify</code>.
        <//>
        <${Download} title="Every match, with private notes" ...${file("?notes=true", "-notes.jsonl")}>
          For settling a dispute. It has your reasons too. Keep it to yourself.
        <//>
      </ul>
      <${SecretHashes} tournament=${tournament} />
    <//>`;
}

/** @type {import("../../components/table.js").Column<AuditEntry>[]} */
const COLUMNS = [
  {
    heading: "What",
    class: "wide",
    cell: ({ action, subject, reason }) => html`
      <b>${words(action)}</b>${" "}
      ${["void", "unvoid"].includes(action) ? html`<a href=${matchPage(subject)}>${subject}</a>` : html`<bdi>${subject === EVERYONE ? "everyone" : subject}</bdi>`}
      ${reason && html`<p class="hint" dir="auto">${reason}</p>`}`,
  },
  { heading: "When", numeric: true, cell: ({ at }) => html`<span class="hint">${moment(at)}</span>` },
];

/** @param {{desk: Desk}} props */
export function AuditLog({ desk: { root, polling } }) {
  /** @param {{entries: AuditEntry[]}} log */
  const table = ({ entries }) => html`
    <${Table} label="Audit log" columns=${COLUMNS} rows=${[...entries].reverse()} pageSize=${6}
      rowKey=${(/** @type {AuditEntry} */ entry) => entries.indexOf(entry)} />`;
  return html`
    <${Card} class="audit" title="Audit log" hint="Every entry and every use of a control, latest first.">
      <${Loaded} resource=${useResource(`${root}/audit`, polling)}>${table}<//>
    <//>`;
}
