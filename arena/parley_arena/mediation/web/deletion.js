/** Deleting a mediation, which only the host may do. */

import { Dialog } from "/static/components/dialog.js";
import { Button } from "/static/components/forms.js";
import { Problem } from "/static/components/states.js";
import { HostTokenForm, useHostToken } from "/static/components/token-form.js";
import { request } from "/static/lib/api.js";
import { useAction } from "/static/lib/requests.js";
import { html } from "/static/lib/ui.js";
import { replyPath } from "./service.js";

/** @param {{id: string, onDeleted: () => void, onClose: () => void}} props */
export function Deletion({ id, onDeleted, onClose }) {
  const [token, setToken] = useHostToken();
  const deletion = useAction(async () => {
    await request("DELETE", replyPath(id), { token }).catch((error) => {
      if (error.code === "unauthorized") setToken("");
      if (error.code !== "not_found") throw error;
    });
    onDeleted();
  });
  const actions = html`
    <div class="form-actions">
      <${Button} onClick=${onClose}>Cancel<//>
      <${Button} kind="danger" busy=${deletion.busy} onClick=${deletion.run}>Delete for good<//>
    </div>`;
  return html`
    <${Dialog} title="Delete this mediation?" onClose=${onClose}>
      <p>The plan, its what-ifs, the debate and what everyone asked for are removed. Only the host can do this.</p>
      <${Problem} error=${deletion.error} />
      ${token ? actions : html`<${HostTokenForm} onToken=${setToken} />`}
    <//>`;
}
