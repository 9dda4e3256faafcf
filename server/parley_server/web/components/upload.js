/** An uploaded program, how its trial went and its logs, in the same words for its author and the host. */

import { withQuery } from "../lib/api.js";
import { download } from "../lib/download.js";
import { moment, number, sentence } from "../lib/format.js";
import { useAction, useResource } from "../lib/requests.js";
import { html } from "../lib/ui.js";
import { Button } from "./forms.js";
import { Notice, Problem } from "./states.js";

/** @import { Trial, Upload } from "../lib/entry.js" */

const PLAY_LOG_MS = 10_000;

/**
 * @param {object} props
 * @param {string} props.root The tournament's path in the API.
 * @param {Upload} props.upload
 * @param {string} props.token The author's or the host's.
 */
export function UploadDetails({ root, upload, token }) {
  const { name, key, filename, size, sha256, submitted_at, trial, in_play } = upload;
  /** @param {string} part */
  const path = (part) => withQuery(`${root}/uploads/${key}/${part}`, { name });
  const logs = useResource(trial && key ? path("logs") : null, {
    token,
    version: JSON.stringify(trial),
    everyMs: in_play ? PLAY_LOG_MS : undefined,
  });
  const saving = useAction(() => download(path("file"), token, filename));
  return html`
    <div class="stack upload">
      <div class="upload-file">
        <div>
          <b><bdi>${filename}</bdi></b>
          <p class="hint">${number(size)} bytes · ${moment(submitted_at)}</p>
          <p class="hint">SHA-256 <code class="hash">${sha256}</code></p>
        </div>
        <${Button} icon="download" label=${`Download: ${filename}`} busy=${saving.busy} onClick=${saving.run} />
      </div>
      <${Problem} error=${saving.error ?? logs.error} />
      ${trial && html`<${Verdict} trial=${trial} />`}
      <${Log} key=${key} title="Log of its trial" text=${logs.data?.trial} isOpen=${trial?.verdict !== "works"} />
      <${Log} title="Log of its matches" text=${logs.data?.play} isOpen=${false} />
    </div>`;
}

/** @param {{trial: Trial}} props */
function Verdict({ trial: { verdict, cause } }) {
  if (verdict === "works") {
    return html`<${Notice} tone="good"><b>It works.</b> It played its trial and lost no turn.<//>`;
  }
  const [tone, summary] =
    verdict === "loses turns" ? ["warn", "It lost turns in its trial."] : ["bad", "It cannot start."];
  // A cause may begin with a file's name, whose case matters.
  return html`<${Notice} tone=${tone}><b>${summary}</b><p>${/^(it|its|the) /.test(cause) ? sentence(cause) : cause}</p><//>`;
}

/** @param {{title: string, text?: string, isOpen: boolean}} props */
const Log = ({ title, text, isOpen }) =>
  text &&
  html`
    <details class="more" open=${isOpen}>
      <summary>${title}</summary>
      <div class="log" role="group" aria-label=${title} tabindex="0"><pre>${text}</pre></div>
    </details>`;
