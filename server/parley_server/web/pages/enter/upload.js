/** Uploading, replacing and withdrawing a program. */

import { Button } from "../../components/forms.js";
import { Card } from "../../components/layout.js";
import { Problem } from "../../components/states.js";
import { UploadDetails } from "../../components/upload.js";
import { request, withQuery } from "../../lib/api.js";
import { useAction } from "../../lib/requests.js";
import { html, useRef } from "../../lib/ui.js";
import { pack, UPLOAD_MIB } from "./packing.js";
import { TAKING_OVER } from "./versions.js";

/** @import { MyStatus, Upload } from "../../lib/entry.js" */
/** @import { Entrant } from "../enter.js" */

/** @type {(root: string, me: {name: string, token: string}, file: File) => Promise<Upload>} */
export async function sendUpload(root, { name, token }, file) {
  const path = withQuery(`${root}/upload`, { name, filename: file.name });
  return (await request("PUT", path, { token, body: file })).json();
}

/** @param {{root: string, me: Entrant, status: MyStatus, isLadder: boolean, onChange: () => void}} props */
export function UploadCard({ root, me, status, isLadder, onChange }) {
  const { upload, uploaded, prompted, may_submit } = status;
  const withdrawal = useAction(() =>
    request("DELETE", withQuery(`${root}/upload`, { name: me.name }), { token: me.token }).then(onChange),
  );
  const deadline = isLadder
    ? TAKING_OVER
    : status.status === "open" || !status.joined
      ? "The last version before your play begins counts."
      : "Your play has begun, so an upload that starts is final.";
  const hint = may_submit ? `${deadline}${prompted ? " It replaces your prompt." : ""}` : "It is frozen.";
  return html`
    <${Card} title="Your program" hint=${`Only you and the host can read it or its log. ${hint}`}>
      ${upload && html`<${UploadDetails} root=${root} upload=${upload} token=${me.token} />`}
      ${
        may_submit &&
        html`
          <${UploadPicker} verb=${uploaded ? "Replace with" : "Upload"}
            send=${(/** @type {File} */ file) => sendUpload(root, me, file).then(onChange)}>
            ${uploaded && !(isLadder && status.status !== "open") && html`<${Button} kind="quiet" busy=${withdrawal.busy} onClick=${withdrawal.run}>Withdraw it<//>`}
          <//>
          <${Problem} error=${withdrawal.error} />`
      }
    <//>`;
}

/**
 * Sends what is chosen at once, so that it can't change on disk meanwhile.
 * @param {object} props
 * @param {string} props.verb
 * @param {(file: File) => Promise<unknown>} props.send
 * @param {() => boolean} [props.mayChoose]
 * @param {import("../../lib/ui.js").Children} [props.children] Further buttons.
 */
export function UploadPicker({ verb, send, mayChoose = () => true, children }) {
  const files = useRef(/** @type {HTMLInputElement | null} */ (null));
  const folder = useRef(/** @type {HTMLInputElement | null} */ (null));
  const action = useAction(async (/** @type {File[]} */ chosen) => send(await pack(chosen)));
  /** @param {{currentTarget: HTMLInputElement}} event */
  function take({ currentTarget: input }) {
    const chosen = [...(input.files ?? [])];
    // Or choosing the same file again, once it is mended, would be no change.
    input.value = "";
    if (chosen.length > 0) action.run(chosen);
  }
  const choose = (/** @type {typeof files} */ input) => () => mayChoose() && input.current?.click();
  return html`
    <input type="file" hidden multiple ref=${files} onChange=${take} />
    <input type="file" hidden webkitdirectory ref=${folder} onChange=${take} />
    <${Problem} error=${action.error} />
    <div class="row">
      <${Button} kind="primary" busy=${action.busy} onClick=${choose(files)}>${verb} a file<//>
      <${Button} busy=${action.busy} onClick=${choose(folder)}>${verb} a folder<//>
      ${children}
    </div>
    <p class="hint">
      A .py or .js file, or a folder or zip with <code>bot.py</code>, <code>bot.js</code> or an executable${" "}
      <code>run</code>. Up to ${UPLOAD_MIB} MiB. Each upload gets a trial at once.
    </p>`;
}
