/** A tournament that has not begun: how to enter, and who has. */

import { Badge, Name } from "../../components/badges.js";
import { ConnectLine } from "../../components/connect.js";
import { JoinLink } from "../../components/join-link.js";
import { Card } from "../../components/layout.js";
import { Empty } from "../../components/states.js";
import { number, plural } from "../../lib/format.js";
import { html } from "../../lib/ui.js";

/** @import { Tournament } from "../../lib/types.js" */

/** @param {{tournament: Tournament}} props */
export const HowToEnter = ({ tournament }) =>
  tournament.settings.people
    ? html`<${Card} title="Take a seat"><${JoinLink} tournament=${tournament} /><//>`
    : html`<${HowToConnect} tournament=${tournament} />`;

/** @param {{tournament: Tournament}} props */
const HowToConnect = ({ tournament }) => html`
  <${Card} title="Enter your bot" hint=${tournament.settings.closed && "Use the name and token that the host gave you."}>
    <${ConnectLine} tournament=${tournament} />
    ${tournament.settings.uploads && html`<p>Or upload your bot at <a href="/enter">${location.host}/enter</a>.</p>`}
    ${tournament.settings.prompts && html`<p>No code? Submit a prompt at <a href="/enter">${location.host}/enter</a>.</p>`}
  <//>`;

/** @param {{tournament: Tournament}} props */
export function Lobby({ tournament }) {
  const { entrants } = tournament;
  // So that whoever joins sees their name, even when the screen is full.
  const newestFirst = entrants.toReversed();
  const connected = new Set(tournament.connected);
  return html`
    <${HowToEnter} tournament=${tournament} />
    <${Card} class="lobby" title=${plural(entrants.length, "entrant")}
      hint=${`${number(connected.size)} connected. Play begins when the host starts it.`}>
      ${entrants.length === 0 && html`<${Empty} title="Nobody has joined yet">Each name appears here as it joins.<//>`}
      <ul class="roll" aria-label="Entrants">
        ${newestFirst.map(
          (name) => html`
            <li key=${name} class="entrant">
              <${Name} name=${name} />${!connected.has(name) && html`<${Badge} tone="warn">away<//>`}
            </li>`,
        )}
      </ul>
    <//>`;
}
