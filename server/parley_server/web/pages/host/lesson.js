/** The teacher's view of a round of pairs: who is stuck, and what to do about it. */

import { Badge, EndingBadge, Name, SeatMark } from "../../components/badges.js";
import { Button } from "../../components/forms.js";
import { JoinLink } from "../../components/join-link.js";
import { Card } from "../../components/layout.js";
import { RoundClock } from "../../components/round-clock.js";
import { Loaded } from "../../components/states.js";
import { Table } from "../../components/table.js";
import { duration, plural } from "../../lib/format.js";
import { debriefPage, matchPage } from "../../lib/links.js";
import { useResource } from "../../lib/requests.js";
import { html, useState } from "../../lib/ui.js";
import { hasDebrief } from "../tournament/frame.js";
import { NextRound } from "./next-round.js";
import {
  ADD_TIME,
  bringBack,
  callTime,
  finish,
  leaveOut,
  openDebrief,
  remove,
  replace,
  SEAT_LATECOMERS,
} from "./round-controls.js";

/** @import { PairProgress, Round } from "../../lib/lessons.js" */
/** @import { Control } from "./controls.js" */
/** @import { Desk } from "./desk.js" */

const STUCK_SECONDS = 120;

/** @param {{desk: Desk}} props */
export function Lesson({ desk }) {
  const { tournament } = desk;
  if (tournament.status === "finished" && hasDebrief(tournament)) {
    const open = html`<${Button} kind="primary" href=${debriefPage(tournament.id)}>Open the debrief<//>`;
    return html`<${Card} title="Debrief" hint="Every pair’s outcome against what was possible, for the projector." actions=${open} />`;
  }
  if (tournament.status === "finished") return null;
  return html`
    ${tournament.settings.people && tournament.status === "open" && html`<${Card} title="Invite your class" hint="The projector shows this too."><${JoinLink} tournament=${tournament} /><//>`}
    ${tournament.format === "pairs" && html`<${CurrentRound} desk=${desk} />`}`;
}

/** @param {{desk: Desk}} props */
function CurrentRound({ desk }) {
  const { tournament, root, polling, confirm } = desk;
  const { id, live, status, settings } = tournament;
  const [isPairing, setPairing] = useState(false);
  const resource = useResource(`${root}/round`, {
    ...polling,
    version: `${polling.version} ${live} ${status} ${tournament.round}`,
  });
  /** @type {Round | undefined} */
  const round = resource.data;
  if (status === "open") return round ? html`<${Absentees} desk=${desk} round=${round} />` : null;
  const isDebriefed = tournament.debriefed_rounds === tournament.round;
  /** @type {(control: Control, kind?: string) => unknown} */
  const button = (control, kind) =>
    html`<${Button} kind=${kind} onClick=${() => confirm(control)}>${control.verb}<//>`;
  const mayNeedTime = live > 0 || Boolean(round?.latecomers.length);
  const actions = html`
    <${RoundClock} tournament=${tournament} />
    ${settings.round_minutes && mayNeedTime && !isDebriefed && button(ADD_TIME)}
    ${live > 0 && button(callTime(live))}
    ${round && live === 0 && !isDebriefed && button(openDebrief(id, round))}
    ${isDebriefed && html`<${Button} href=${debriefPage(id)}>Open the debrief<//>`}
    ${round && status === "running" && html`<${Button} onClick=${() => setPairing(true)}>Pair again<//>`}
    ${live === 0 && button(finish(id), "primary")}`;
  /** @param {Round} current */
  const pairs = (current) => html`<${Pairs} desk=${desk} round=${current} />`;
  return html`
    ${round && html`<${Latecomers} desk=${desk} round=${round} />`}
    ${round && html`<${LongAway} desk=${desk} round=${round} />`}
    ${round && isPairing && html`<${NextRound} desk=${desk} round=${round} onClose=${() => setPairing(false)} />`}
    <${Card} title=${`Round ${tournament.round}`} actions=${actions}
      hint=${live ? `${plural(live, "pair is", "pairs are")} still negotiating.` : "Every pair has finished."}>
      <${Loaded} resource=${resource}>${pairs}<//>
    <//>
    ${round && html`<${Absentees} desk=${desk} round=${round} />`}`;
}

/** @param {{desk: Desk, round: Round}} props */
function Pairs({ desk: { tournament, confirm }, round }) {
  const connected = new Set(tournament.connected);
  /** @type {(pair: PairProgress, seat: string, index: number) => unknown} */
  function person({ seats, waiting, ending }, seat, index) {
    const name = seats[seat];
    const seconds = waiting[seat] / 1000;
    const mayReplace = !name.startsWith("house:") && !round.sitting_out.includes(name);
    return html`
      <span class="entrant">
        <${SeatMark} seat=${seat} index=${index} />
        <span class="who">
          <${Name} name=${name} />
          ${seat in waiting && html`<${Badge} tone=${seconds >= STUCK_SECONDS ? "bad" : "info"}>${seconds >= STUCK_SECONDS ? "stuck" : "to move"} · ${duration(seconds)}<//>`}
          ${mayReplace && !connected.has(name) && html`<${Badge} tone="warn">away<//>`}
        </span>
        ${mayReplace && html`<${Button} kind="quiet" aria-label=${`${ending ? "Leave out" : "Replace"} ${name}`} onClick=${() => confirm(ending ? leaveOut(name) : replace(name))}>${ending ? "Leave out" : "Replace"}<//>`}
      </span>`;
  }
  /** @type {import("../../components/table.js").Column<PairProgress>[]} */
  const columns = [
    {
      heading: "Match",
      class: "match-id",
      minor: true,
      cell: ({ match }) => html`<a href=${matchPage(match)}>#${match.split(".")[1]}</a>`,
    },
    {
      heading: "Pair",
      class: "wide",
      cell: (pair) =>
        html`<div class="pair-seats">${Object.keys(pair.seats).map((seat, i) => person(pair, seat, i))}</div>`,
    },
    { heading: "Moves", numeric: true, minor: true, cell: ({ moves }) => moves },
    {
      heading: "Ending",
      numeric: true,
      class: "ending",
      cell: ({ ending }) => html`<${EndingBadge} ending=${ending} />`,
    },
  ];
  // Only a pair that is stuck, or done, changes place, so that rows hold still under the teacher's pointer.
  /** @param {PairProgress} pair */
  const urgency = ({ ending, waiting }) =>
    ending ? 2 : Object.values(waiting).some((ms) => ms >= 1000 * STUCK_SECONDS) ? 0 : 1;
  const rows = round.pairs
    .filter(({ ending }) => ending !== "void")
    .toSorted((a, b) => urgency(a) - urgency(b));
  return html`<${Table} label="Pairs" columns=${columns} rows=${rows} rowKey=${(/** @type {PairProgress} */ pair) => pair.match} />`;
}

/** @param {{desk: Desk, round: Round}} props */
function LongAway({ desk: { confirm }, round }) {
  const names = round.pairs.flatMap(({ seats, away }) => away.map((seat) => seats[seat]));
  if (names.length === 0) return null;
  return html`
    <${Card} title="Away for over a minute" hint="Their partners have been told. A house bot can take the seat.">
      <ul class="choices">
        ${names.map((name) => html`<${Choice} key=${name} name=${name} control=${replace(name)} confirm=${confirm} />`)}
      </ul>
    <//>`;
}

/**
 * A name that has had no seat can go altogether, unless a roster lists it.
 * @type {(desk: Desk, round: Round, name: string) => Control}
 */
const takeOut = ({ tournament }, { unseated }, name) =>
  unseated.includes(name) && !tournament.settings.closed ? remove(name) : leaveOut(name);

/** @param {{desk: Desk, round: Round}} props */
function Latecomers({ desk, round }) {
  const [{ confirm, tournament }, { latecomers }] = [desk, round];
  if (latecomers.length === 0) return null;
  const seat =
    tournament.debriefed_rounds < round.number &&
    html`<${Button} onClick=${() => confirm(SEAT_LATECOMERS)}>${SEAT_LATECOMERS.verb}<//>`;
  return html`
    <${Card} title="Waiting for a partner" hint="They are paired in the next round, unless you seat them now." actions=${seat}>
      <ul class="choices">
        ${latecomers.map((name) => html`<${Choice} key=${name} name=${name} control=${takeOut(desk, round, name)} confirm=${confirm} />`)}
      </ul>
    <//>`;
}

/** @param {{name: string, control: Control, confirm: Desk["confirm"]}} props */
const Choice = ({ name, control, confirm }) => html`
  <li>
    <${Name} name=${name} />
    <${Button} aria-label=${`${control.verb} ${name}`} onClick=${() => confirm(control)}>${control.verb}<//>
  </li>`;

/** @param {{desk: Desk, round: Round}} props */
function Absentees({ desk, round }) {
  const [{ tournament, confirm }, { sitting_out }] = [desk, round];
  const { status, entrants, connected, disqualified } = tournament;
  const accountedFor = new Set([...connected, ...disqualified, ...sitting_out]);
  const away =
    status === "open" ? entrants.filter((name) => !accountedFor.has(name) && !name.startsWith("house:")) : [];
  const offers = [
    ...away.map((name) => ({ name, control: takeOut(desk, round, name) })),
    ...sitting_out.map((name) => ({ name, control: bringBack(name) })),
  ];
  if (offers.length === 0) return null;
  return html`
    <${Card} title="Away or left out" hint="Whoever is away is paired all the same, since their phone may only be locked.">
      <ul class="choices">
        ${offers.map((offer) => html`<${Choice} key=${offer.name} ...${offer} confirm=${confirm} />`)}
      </ul>
    <//>`;
}
