/** Files that take a token to fetch. */

import { download } from "../lib/download.js";
import { useAction } from "../lib/requests.js";
import { html } from "../lib/ui.js";
import { Button } from "./forms.js";
import { Problem } from "./states.js";

/**
 * An item of a `choices` list.
 * @param {{title: string, path: string, token: string, filename: string, children: import("../lib/ui.js").Children}} props
 */
export function Download({ title, path, token, filename, children }) {
  const action = useAction(() => download(path, token, filename));
  return html`
    <li>
      <div><b>${title}</b><p class="hint">${children}</p><${Problem} error=${action.error} /></div>
      <${Button} icon="download" label=${`Download: ${title}`} busy=${action.busy} onClick=${action.run} />
    </li>`;
}
