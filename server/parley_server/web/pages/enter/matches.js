/** An entrant's finished matches, with the notes that only they and the host can read. */

import { EndingBadge, FaultBadge, Name } from "../../components/badges.js";
import { Select } from "../../components/forms.js";
import { Card } from "../../components/layout.js";
import { ORDERS } from "../../components/match-list.js";
import { Empty, Loaded } from "../../components/states.js";
import { Pager } from "../../components/table.js";
import { itemsOf } from "../../lib/editing.js";
import { score, sentence } from "../../lib/format.js";
import { useQuery, useThrottled } from "../../lib/hooks.js";
import { matchPage } from "../../lib/links.js";
import { useResource } from "../../lib/requests.js";
import { rulings } from "../../lib/statistics.js";
import { classes, html, useRef, useState } from "../../lib/ui.js";

/** @import { MyMatch as Match } from "../../lib/entry.js" */
/** @import { Standing, Tournament } from "../../lib/types.js" */

const PAGE_SIZE = 10;
const REFRESH_MS = 3_000;

/** @param {{mine: (route: string, query: object) => string, me: import("../enter.js").Entrant, tournament: Tournament, standing: Standing | null}} props */
export function MyMatches({ mine, me, tournament, standing }) {
  const [sort, setSort] = useQuery("sort");
  const [earlier, setEarlier] = useQuery("after");
  const cursors = itemsOf(earlier);
  const [opened, setOpened] = useState("");
  const latest = useThrottled(tournament.played, REFRESH_MS);
  // A match that is being read must not be pushed off the page.
  const version = useRef(latest);
  if (!opened) version.current = latest;
  const path = mine("me/matches", { newest_first: true, sort, limit: PAGE_SIZE, after: cursors.at(-1) });
  const resource = useResource(path, {
    token: me.token,
    version: version.current + rulings(tournament),
    isPaged: true,
  });

  /** @param {string[]} to */
  const turnTo = (to) => () => {
    if (resource.isStale) return;
    setOpened("");
    setEarlier(to.join());
  };
  /** @param {string} order */
  function reorder(order) {
    setSort(order);
    setEarlier("");
  }
  /** @param {{matches: Match[], next: string | null}} page */
  function list({ matches, next }) {
    if (matches.length === 0) return html`<${Empty} title="No matches yet">Each appears here as it ends.<//>`;
    return html`
      <ul class="my-matches">
        ${matches.map(
          (match) => html`
            <${MyMatch} key=${match.id} match=${match} name=${me.name} isOpen=${opened === match.id}
              toggle=${() => setOpened(opened === match.id ? "" : match.id)} />`,
        )}
      </ul>
      <${Pager} label="Your matches" onPrevious=${cursors.length > 0 && turnTo(cursors.slice(0, -1))}
        onNext=${next !== null && turnTo([...cursors, next])}>Page ${cursors.length + 1}<//>`;
  }
  const correction = standing?.correction
    ? `, plus ${score(standing.correction)} for the opponents that you met`
    : "";
  return html`
    <${Card} title="Your matches"
      hint=${`Your mean is the average of those that count${correction}. Open one to read your private notes on each move.`}>
      ${standing?.mean != null && html`<div class="fields"><${Select} label="Order" options=${ORDERS} value=${sort} onChange=${reorder} /></div>`}
      <${Loaded} resource=${resource}>${list}<//>
    <//>`;
}

/** @param {{match: Match, name: string, isOpen: boolean, toggle: () => void}} props */
function MyMatch({ match, name, isOpen, toggle }) {
  const seats = Object.keys(match.seats).filter((seat) => match.seats[seat] === name);
  const others = Object.values(match.seats).filter((each) => each !== name);
  const turns = match.turns
    .map((turn, index) => ({ ...turn, index }))
    .filter(({ seat, note, fault }) => seats.includes(seat) && (note || fault));
  const notes = () => html`
    <div class="stack">
      ${match.reason && html`<p>${sentence(match.reason)}</p>`}
      ${turns.length === 0 && html`<p class="muted">Your side left no notes in this match, and lost no turn.</p>`}
      <dl class="facts">
        ${turns.map(
          ({ index, note, fault, detail }) => html`
            <dt>Move ${index + 1}</dt>
            <dd>
              ${fault && html`<${FaultBadge} fault=${fault} />`}
              ${[detail, note].filter(Boolean).map((text) => html`<p class="note" dir="auto">${text}</p>`)}
              </dd>`,
        )}
      </dl>
      <a href=${matchPage(match.id)}>Replay match ${match.id}</a>
    </div>`;
  return html`
    <li>
      <button type="button" aria-expanded=${isOpen} onClick=${toggle}>
        <span class="hint">#${match.id.split(".")[1]}</span>
        <span class="entrant"><span class="muted">v</span>${others.map((other) => html`<${Name} name=${other} />`)}</span>
        <span class="ending"><${EndingBadge} ending=${match.ending} /></span>
        <b class=${classes("numeric", match.left_out && "left-out")}>${seats.map((seat) => score(match.scores?.[seat])).join(", ")}</b>
        ${match.left_out && html`<span class="hint why">Not counted: ${match.left_out}.</span>`}
      </button>
      ${isOpen && notes()}
    </li>`;
}
