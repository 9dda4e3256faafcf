/** Uploading a roster, and handing out its tokens. */

import { CopyLine } from "../../components/copy.js";
import { Button, Field, Form } from "../../components/forms.js";
import { Card } from "../../components/layout.js";
import { Notice, Problem } from "../../components/states.js";
import { post } from "../../lib/api.js";
import { save } from "../../lib/download.js";
import { plural } from "../../lib/format.js";
import { tournamentPage } from "../../lib/links.js";
import { useAction } from "../../lib/requests.js";
import { html, useEffect, useRef, useState } from "../../lib/ui.js";
import { reissueAll } from "./controls.js";
import { RosterPreview } from "./roster-preview.js";

/** @import { Handout } from "../../lib/entry.js" */
/** @import { Desk } from "./desk.js" */

const TOKENS_SHOWN = 3;

/** @param {{desk: Desk}} props */
export function RosterCard({ desk }) {
  const { attendance, confirm } = desk;
  const [file, setFile] = useState(/** @type {Blob | null} */ (null));
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  const open = useAction(async () => {
    const input = /** @type {HTMLInputElement} */ (picker.current);
    const contents = await input.files?.[0].arrayBuffer().catch(() => {
      throw new Error("the file has changed or moved since you chose it; choose it again");
    });
    setFile(new Blob([contents ?? ""]));
    input.value = "";
  });
  const listed =
    attendance.data?.entrants.filter(({ roster }) => roster === "listed").map(({ name }) => name) ?? [];
  const hint = desk.tournament.settings.closed
    ? `${plural(listed.length, "name holds", "names hold")} a token. Another upload adds names, and changes no token.`
    : "Each name gets a token, and from then on nobody else can join. That can't be undone.";
  /** @param {object} ties */
  const chooser = (ties) =>
    html`<input type="file" accept=".csv,.tsv,.txt,.xlsx,.xls,.ods" required ref=${picker} ...${ties} />`;
  return html`
    <${Card} title="Roster" hint=${hint}>
      <${Form} onSubmit=${open.run}>
        <${Field} label="Roster file" hint="A workbook or CSV file, or an export from Canvas, Classroom or Moodle. Other columns, such as a student id, stay private and go into the gradebook.">
          ${chooser}
        <//>
        <${Problem} error=${open.error} />
        <div class="row">
          <${Button} type="submit" busy=${open.busy}>Upload the roster<//>
          ${listed.length > 0 && html`<${Button} kind="quiet" onClick=${() => confirm(reissueAll(listed))}>Replace all tokens<//>`}
        </div>
      <//>
      ${file && html`<${RosterPreview} desk=${desk} file=${file} onClose=${() => setFile(null)} />`}
    <//>`;
}

/** @type {() => [id: string, handouts: Handout[]][]} */
export function unsavedHandouts() {
  try {
    return Object.entries(sessionStorage).flatMap(([key, stored]) => {
      const id = key.match(/host\.handouts\.([^.]+)/)?.[1];
      return id && stored.includes('"token"') ? [[id, JSON.parse(stored)]] : [];
    });
  } catch {
    return [];
  }
}

/**
 * The server writes the file afresh, since names may have been corrected and tokens replaced.
 * @type {(id: string, token: string, handouts: Handout[]) => Promise<void>}
 */
export async function saveTokens(id, token, handouts) {
  const tokens = handouts.flatMap(({ issued }) => issued.map((each) => each.token));
  const { csv } = await post(`/api${tournamentPage(id)}/roster/handout`, { tokens }, { token });
  save(new Blob([csv], { type: "text/csv" }), `${id}-tokens.csv`);
}

/** @param {{desk: Desk, handout: Handout}} props */
export function HandoutCard({ desk: { tournament, token, dismiss }, handout }) {
  const { issued, kept, omitted, displaced } = handout;
  const isShown = issued.length <= TOKENS_SHOWN;
  const [isSaved, setSaved] = useState(isShown);
  const anchor = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => anchor.current?.focus(), []);
  const saving = useAction(() => saveTokens(tournament.id, token, [handout]).then(() => setSaved(true)));
  const hasTokens = issued.length > 0;
  const actions = html`
    ${hasTokens && html`<${Button} kind="primary" icon="download" busy=${saving.busy} onClick=${saving.run}>Download the tokens<//>`}
    <${Button} disabled=${!isSaved} onClick=${() => dismiss(handout)}>Done<//>`;
  return html`
    <div class="handout" tabindex="-1" ref=${anchor}>
      <${Card} class="needs-attention info" actions=${actions}
        title=${hasTokens ? plural(issued.length, "new token") : "No new names"}
        hint=${hasTokens && "Save them now, and send each person their own. The server can't show a token again."}>
        ${isShown && issued.map(({ name, token }) => html`<div><b><bdi>${name}</bdi></b><${CopyLine} text=${token} /></div>`)}
        <${Problem} error=${saving.error} />
        ${kept.length > 0 && html`<p>${plural(kept.length, "name was", "names were")} on the roster already. Their tokens still work.</p>`}
        <${Names} names=${omitted}>Not in this file, but on the roster until you remove or revoke them<//>
        <${Names} names=${displaced}>Somebody had taken these names, and their old tokens no longer work<//>
      <//>
    </div>`;
}

/** @param {{names: string[], children: string}} props */
const Names = ({ names, children }) =>
  names.length > 0 && html`<${Notice} tone="warn">${children}: ${names.join("; ")}.<//>`;
