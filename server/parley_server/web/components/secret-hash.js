/** The hashes that show that nobody chose the scenarios. */

import { number } from "../lib/format.js";
import { html } from "../lib/ui.js";

/** @param {{hash: string, scenarios?: string}} props */
export const SecretHash = ({ hash, scenarios = "The scenarios" }) => html`
  <p class="hint">
    ${scenarios} come from a secret with this hash. Keep it, to check the results with:${" "}
    <code class="hash">${hash}</code>
  </p>`;

/** @param {{tournament: import("../lib/types.js").Tournament}} props */
export const SecretHashes = ({ tournament: { secret_hash, later_secrets } }) => html`
  <${SecretHash} hash=${secret_hash} />
  ${later_secrets.map(
    (later) =>
      html`<${SecretHash} hash=${later.secret_hash} scenarios=${`From match ${number(later.first_match)}, they`} />`,
  )}`;
