/** Home: what is on. */

import { StatusBadge } from "../components/badges.js";
import { Card, PageHeader } from "../components/layout.js";
import { Loaded } from "../components/states.js";
import { tournamentPage } from "../lib/links.js";
import { useResource } from "../lib/requests.js";
import { html } from "../lib/ui.js";

export default function Home() {
  /** @param {{tournaments: import("../lib/types.js").Summary[]}} data */
  const list = ({ tournaments }) =>
    tournaments.map(
      ({ id, title, status }) =>
        html`<p class="row"><a href=${tournamentPage(id)}>${title || id}</a><${StatusBadge} status=${status} /></p>`,
    );
  return html`
    <${PageHeader} title="Parley" />
    <${Card} title="Tournaments"><${Loaded} resource=${useResource("/api/tournaments")}>${list}<//><//>`;
}
