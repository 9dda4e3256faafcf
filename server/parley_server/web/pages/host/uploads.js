/** How the uploads stand, and the worker that runs them. */

import { CopyLine } from "../../components/copy.js";
import { Card, Figures } from "../../components/layout.js";
import { Loaded, Notice } from "../../components/states.js";
import { number } from "../../lib/format.js";
import { html } from "../../lib/ui.js";

/** @import { Attendance } from "../../lib/entry.js" */
/** @import { Desk } from "./desk.js" */

/** @param {{desk: Desk}} props */
export function UploadsCard({ desk: { tournament, attendance } }) {
  const isWaiting = attendance.data?.entrants.some((each) => each.uploaded && each.obstacle === "no worker");
  /** @param {Attendance} list */
  function figures({ entrants }) {
    const uploads = entrants.flatMap(({ upload }) => upload ?? []);
    /** @type {(label: string, verdict?: string) => object} */
    const count = (label, verdict) => ({
      label,
      value: number(uploads.filter(({ trial }) => trial?.verdict === verdict).length),
    });
    const counts = [
      count("Work", "works"),
      count("Lose turns", "loses turns"),
      count("Can't start", "cannot start"),
    ];
    return html`<${Figures} figures=${[...counts, count("Untried")]} />`;
  }
  return html`
    <${Card} title="Uploads" hint="To read one, or its log, choose Manage beside its author.">
      <${Loaded} resource=${attendance}>${figures}<//>
      ${
        tournament.status !== "finished" &&
        html`
          ${isWaiting && html`<${Notice} tone="warn">No worker is running the uploads. Run the command below.<//>`}
          <p class="hint">Keep this worker running from now until the end. It tries each upload at once, in a sandbox.</p>
          <${CopyLine} text=${`parley worker ${tournament.id} --server ${location.origin}`} />`
      }
    <//>`;
}
