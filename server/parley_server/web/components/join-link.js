/** The link at which people take their seats, and its QR code. */

import { tournamentPage } from "../lib/links.js";
import { useResource } from "../lib/requests.js";
import { html } from "../lib/ui.js";
import { Loaded, Notice } from "./states.js";

const MARGIN = 4;

/** @param {{tournament: import("../lib/types.js").Tournament}} props */
export function JoinLink({ tournament: { id, settings } }) {
  /** @param {{url: string, qr: string[]}} invitation */
  const link = (invitation) =>
    html`<${Invitation} ...${invitation}>Open it on your phone, and give your ${settings.closed ? "token" : "name"}.<//>`;
  return html`<${Loaded} resource=${useResource(`/api${tournamentPage(id)}/invitation`)}>${link}<//>`;
}

/** @param {{url: string, qr: string[], children: import("../lib/ui.js").Children}} props */
export const Invitation = ({ url, qr, children }) => html`
  <div class="join-link">
    <${Code} rows=${qr} label=${`QR code of ${url}`} />
    <div class="stack">
      <a class="join-address" href=${url}>${url
        .replace(/^http:\/\//, "")
        .split(/(?=\/join\/)/)
        .map((part) => html`<span>${part}</span>`)}</a>
      <p class="hint">${children}</p>
    </div>
  </div>
  ${
    ["localhost", "127.0.0.1", "[::1]"].includes(new URL(url).hostname) &&
    html`<${Notice} tone="warn">
      Phones can’t reach this address. Run <code>parley serve --host 0.0.0.0</code>, and open the one that it prints.
    <//>`
  }`;

/** @param {{rows: string[], label: string}} props */
function Code({ rows, label }) {
  const size = rows.length + 2 * MARGIN;
  const squares = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(({ index, 0: run }) => `M${index} ${y}h${run.length}v1h-${run.length}z`),
  );
  return html`
    <svg class="qr" role="img" aria-label=${label} viewBox=${`${-MARGIN} ${-MARGIN} ${size} ${size}`}>
      <path d=${squares.join("")} />
    </svg>`;
}
