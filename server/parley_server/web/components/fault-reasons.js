/** The way from a fault to its reason, which may quote private values and so is not public. */

import { withQuery } from "../lib/api.js";
import { html } from "../lib/ui.js";

/** @param {{tournament: string}} props */
export const FaultReasons = ({ tournament }) => html`
  <p class="hint">
    Is it your bot? <a href=${withQuery("/enter", { tournament })}>Sign in to read why each turn was lost</a>.
  </p>`;
