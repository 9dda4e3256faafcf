/** How the uploads stand, and which worker plays what was handed in. */

import { Button } from "../../components/forms.js";
import { Card, Figures } from "../../components/layout.js";
import { Loaded, Notice, Problem } from "../../components/states.js";
import { request } from "../../lib/api.js";
import { number } from "../../lib/format.js";
import { useAction, useResource } from "../../lib/requests.js";
import { html } from "../../lib/ui.js";

/** @import { Attendance } from "../../lib/entry.js" */
/** @import { Desk } from "./desk.js" */

/** @param {{desk: Desk}} props */
export function UploadsCard({ desk }) {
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
      <${Loaded} resource=${desk.attendance}>${figures}<//>
    <//>`;
}

/** @param {{token: string}} props */
export function SandboxWarning({ token }) {
  const warning = useResource("/api/host/sandbox", { token }).data?.warning;
  return warning && html`<${Notice} tone="warn">${warning}<//>`;
}

/** @param {{desk: Desk}} props */
export function WorkerNotice({ desk: { tournament, root, token, polling, attendance, refresh } }) {
  const isServersOwn = useResource(`${root}/worker`, polling).data?.is_servers_own;
  const handBack = useAction(() => request("DELETE", `${root}/worker`, { token }).then(refresh));
  const isWaiting = attendance.data?.entrants.some((each) => each.obstacle === "no worker");
  return html`
    ${isServersOwn && tournament.settings.uploads && html`<${SandboxWarning} token=${token} />`}
    ${
      isWaiting &&
      html`
        <${Notice} tone="warn">
          Entries are waiting for a worker.${" "}
          ${
            isServersOwn === false
              ? html`The one that you started has stopped. Start it again, or${" "}
                  <${Button} busy=${handBack.busy} onClick=${handBack.run}>Use the server's own<//>`
              : html`If this lasts, the server's log says why. A cluster needs${" "}
                  <code>parley worker --server ${location.origin}</code>.`
          }
        <//>
        <${Problem} error=${handBack.error} />`
    }`;
}
