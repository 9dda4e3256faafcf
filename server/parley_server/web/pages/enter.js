/** Enter: an entrant's own status, program, prompt and matches. */

import { Select } from "../components/forms.js";
import { Empty, Loaded } from "../components/states.js";
import { titleAmong } from "../lib/format.js";
import { forgetStored, useQuery, useStored } from "../lib/hooks.js";
import { useResource } from "../lib/requests.js";
import { html } from "../lib/ui.js";
import { MyEntry, MyHeader } from "./enter/entry.js";
import { Welcome } from "./enter/welcome.js";

/** @import { Summary } from "../lib/types.js" */

/**
 * @typedef {object} Entrant
 * @property {string} name
 * @property {string} token
 * @property {string | null} tournament The one on whose roster they are, or else the one they signed in to.
 * @property {boolean} [isTokenNew] This page made it up, so nobody else has a copy.
 */

export const stylesheet = ["../styles/desk.css", "enter/enter.css"].map(
  (name) => new URL(name, import.meta.url),
);

export default function Enter() {
  // Kept for this tab only, since a lab's computers are shared and a prompt is private.
  const [me, setMe] = useStored("entrant", /** @type {Entrant | null} */ (null), "sessionStorage");
  const [asked, ask] = useQuery("tournament");
  const resource = useResource("/api/tournaments", { everyMs: 10_000 });

  function signOut() {
    forgetStored("prompt.");
    setMe(null);
  }

  /** @param {{tournaments: Summary[]}} list */
  function page({ tournaments }) {
    const likely =
      tournaments.find(
        ({ status, format }) => status === "open" || (format === "ladder" && status !== "finished"),
      ) ?? tournaments[0];
    const id = asked || me?.tournament || likely?.id;
    const chooser =
      tournaments.some((each) => each.id !== id) &&
      html`<${Select} label="Tournament" value=${id} onChange=${ask}
        options=${tournaments.map((each) => [each.id, titleAmong(each, tournaments)])} />`;
    /** @param {Entrant} entrant */
    const signIn = (entrant) => setMe({ ...entrant, tournament: entrant.tournament ?? id });
    if (!me) return html`<${Welcome} id=${id} chooser=${chooser} onSignIn=${signIn} />`;
    return html`
      <${MyHeader} me=${me} onSignOut=${signOut}>${chooser}<//>
      ${
        id
          ? html`<${MyEntry} key=${id} id=${id} me=${me} />`
          : html`<div class="card"><${Empty} title="No tournaments yet">One appears here when the host creates it.<//></div>`
      }`;
  }
  return html`<${Loaded} resource=${resource}>${page}<//>`;
}
