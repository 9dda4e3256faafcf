/** Who is ready, and the controls over each of them. */

import { Badge, Name } from "../../components/badges.js";
import { Dialog } from "../../components/dialog.js";
import { Button, Checkbox, Input } from "../../components/forms.js";
import { Card } from "../../components/layout.js";
import { Readiness } from "../../components/readiness.js";
import { Empty, Loaded } from "../../components/states.js";
import { Table } from "../../components/table.js";
import { UploadDetails } from "../../components/upload.js";
import { folded } from "../../lib/editing.js";
import { number } from "../../lib/format.js";
import { botPage } from "../../lib/links.js";
import { html, useState } from "../../lib/ui.js";
import { ControlList } from "./confirm.js";
import { controlsOver } from "./controls.js";

/** @import { Attendee } from "../../lib/entry.js" */
/** @import { Desk } from "./desk.js" */

const PAGE_SIZE = 12;

/** @param {{desk: Desk}} props */
export function AttendanceCard({ desk }) {
  const attendees = desk.attendance.data?.entrants ?? [];
  const ready = attendees.filter((each) => each.ready).length;
  const isCounted = attendees.length > 0 && desk.tournament.status !== "finished";
  const list = () =>
    attendees.length > 0
      ? html`<${Attendees} desk=${desk} attendees=${attendees} />`
      : html`<${Empty} title="Nobody yet">Upload a roster, or tell people how to enter. They appear here as they join.<//>`;
  return html`
    <${Card} title="Entrants" hint=${isCounted && `${number(ready)} of ${number(attendees.length)} ready`}>
      ${isCounted && html`<progress aria-label="Entrants ready" max=${attendees.length} value=${ready} />`}
      <${Loaded} resource=${desk.attendance}>${list}<//>
    <//>`;
}

/** @param {{desk: Desk, attendees: Attendee[]}} props */
function Attendees({ desk, attendees }) {
  const [sought, setSought] = useState("");
  const [onlyUnready, setOnlyUnready] = useState(false);
  const [managed, manage] = useState(/** @type {string | null} */ (null));
  const { tournament } = desk;
  const isOver = tournament.status === "finished";

  const rows = attendees.filter(
    ({ name, columns, ready }) =>
      !(onlyUnready && ready && !isOver) &&
      [name, ...Object.values(columns)].some((text) => folded(text).includes(folded(sought.trim()))),
  );
  /** @param {Attendee} attendee */
  const who = ({ name, columns, prompted, uploaded, roster }) => html`
    <span class="entrant">
      <${Name} name=${name} />
      ${prompted && html`<${Badge} tone="info">prompt<//>`}
      ${uploaded && html`<${Badge} tone="info">upload<//>`}
      ${tournament.muted.includes(name) && html`<${Badge}>muted<//>`}
    </span>
    <p class="hint one-line">
      ${roster === "unlisted" && tournament.settings.closed && !name.startsWith("house:") && "Not on the roster"}
      ${Object.values(columns).filter(Boolean).join(" · ")}
    </p>`;
  /** @type {import("../../components/table.js").Column<Attendee>[]} */
  const columns = [
    { heading: "Name", class: "wide", cell: who },
    {
      heading: "State",
      numeric: true,
      cell: (each) => html`<${Readiness} attendee=${each} isOver=${isOver} />`,
    },
    {
      heading: html`<span class="unseen">Controls</span>`,
      class: "manage",
      cell: ({ name }) => html`
        <${Button} kind="quiet" aria-label=${`Manage ${name}`} icon="next" onClick=${() => manage(name)}>
          <span class="minor">Manage</span>
        <//>`,
    },
  ];
  const attendee = attendees.find(({ name }) => name === managed);
  return html`
    ${
      attendees.length > PAGE_SIZE &&
      html`
        <div class="sieve">
          <${Input} label="Find an entrant" type="search" value=${sought} onChange=${setSought} />
          ${!isOver && html`<${Checkbox} label="Only those not ready" value=${onlyUnready} onChange=${setOnlyUnready} />`}
        </div>`
    }
    ${
      rows.length > 0
        ? html`<${Table} label="Entrants" columns=${columns} rows=${rows} pageSize=${PAGE_SIZE}
            rowKey=${(/** @type {Attendee} */ each) => each.name} />`
        : html`<${Empty} title=${sought ? "Nobody matches" : "Everyone is ready"} />`
    }
    ${attendee && html`<${Manage} desk=${desk} attendee=${attendee} onClose=${() => manage(null)} />`}`;
}

/** @param {{desk: Desk, attendee: Attendee, onClose: () => void}} props */
function Manage({ desk: { tournament, confirm, root, token }, attendee, onClose }) {
  /** @param {import("./controls.js").Control} control */
  function choose(control) {
    onClose();
    // Once this dialog has handed the focus back, so that the next can do the same.
    setTimeout(confirm, 0, control);
  }
  return html`
    <${Dialog} title=${attendee.name} onClose=${onClose}>
      <div class="row">
        <${Readiness} attendee=${attendee} isOver=${tournament.status === "finished"} />
        ${attendee.joined && html`<a href=${botPage(tournament.id, attendee.name)}>Record and matches</a>`}
      </div>
      ${
        Object.keys(attendee.columns).length > 0 &&
        html`<dl class="facts">
          ${Object.entries(attendee.columns).map(([heading, text]) => html`<dt>${heading}</dt><dd>${text}</dd>`)}
        </dl>`
      }
      ${attendee.upload && html`<${UploadDetails} root=${root} upload=${attendee.upload} token=${token} />`}
      <${ControlList} controls=${controlsOver(tournament, attendee)} onChoose=${choose} />
    <//>`;
}
