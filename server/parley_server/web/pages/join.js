/** A person takes a seat in a tournament, and returns to it from the same browser whatever happens. */

import { Button } from "../components/forms.js";
import { PageHeader } from "../components/layout.js";
import { RoundClock } from "../components/round-clock.js";
import { Rules } from "../components/rules.js";
import { Outcome, Seated } from "../components/seated.js";
import { Empty, Loading, Notice, Problem } from "../components/states.js";
import { post, withQuery } from "../lib/api.js";
import { useFeed } from "../lib/feed.js";
import { amount, sentence, titleOf } from "../lib/format.js";
import { useStored } from "../lib/hooks.js";
import { debriefPage, tournamentPage } from "../lib/links.js";
import { useAction } from "../lib/requests.js";
import { useSeat } from "../lib/seat.js";
import { rulings } from "../lib/statistics.js";
import { html, useEffect, useState } from "../lib/ui.js";
import { SignIn } from "./join/sign-in.js";
import { hasDebrief, WithTournament } from "./tournament/frame.js";

/** @import { Person, SeatInMatch } from "../lib/lessons.js" */
/** @import { Tournament } from "../lib/types.js" */
/** @typedef {Person & {role?: string, enteredAs?: string}} Joiner */

export const stylesheet = ["seated.css", "desk.css"].map(
  (name) => new URL(`../styles/${name}`, import.meta.url),
);

/** @param {{id: string}} props */
export default function Join({ id }) {
  /** @param {Tournament} tournament */
  const page = (tournament) =>
    tournament.settings.people
      ? html`<${Visit} key=${tournament.created_at} tournament=${tournament} />`
      : html`
        <${Empty} title="This tournament is for bots">
          Its host has not opened it to people. You can <a href=${tournamentPage(id)}>watch it</a>.
        <//>`;
  return html`<${WithTournament} feed=${useFeed(id)} id=${id}>${page}<//>`;
}

/** @param {{tournament: Tournament}} props */
function Visit({ tournament }) {
  const key = `join.${tournament.id}.${tournament.created_at}`;
  const [person, setPerson] = useStored(key, /** @type {Joiner | null} */ (null));
  const [last, setLast] = useState(/** @type {{name: string, error: Error | null} | null} */ (null));
  /** @param {Error | null} error */
  function signOut(error) {
    setLast(person && { name: person.name, error });
    setPerson(null);
  }
  // Connecting would enter the name again. A finished lesson's feed lists nobody, which removes nobody.
  const { status, entrants } = tournament;
  const wasRemoved = Boolean(
    status !== "finished" && person?.enteredAs && !entrants.includes(person.enteredAs),
  );
  useEffect(() => {
    if (wasRemoved) signOut(new Error(`the name “${person?.enteredAs}” was taken out, so join again`));
  }, [wasRemoved]);
  if (wasRemoved) return html`<${Loading} />`;
  if (person)
    return html`<${AtTable} tournament=${tournament} person=${person} onChange=${setPerson} onSignOut=${signOut} />`;
  if (status === "finished")
    return html`<${PageHeader} title=${titleOf(tournament)} /><${Over} tournament=${tournament} />`;
  return html`<${SignIn} tournament=${tournament} refusal=${last} onSignIn=${setPerson} />`;
}

/**
 * @param {{tournament: Tournament, person: Joiner, onChange: (person: Joiner) => void,
 *   onSignOut: (error: Error | null) => void}} props
 */
function AtTable({ tournament, person, onChange, onSignOut }) {
  const { id, status, scheduled, entrants } = tournament;
  const { token, role } = person;
  const seat = useSeat(
    { name: person.name, token },
    {
      tournament: id,
      request: { type: "join", tournament: id, role },
      version: `${rulings(tournament)} ${scheduled}`,
    },
  );
  const { name, playing, error } = seat;
  const code = /** @type {{code?: string} | null} */ (error)?.code;
  useEffect(() => {
    if (error && (code === "unauthorized" || (code === "bad_message" && !name))) onSignOut(error);
  }, [error]);
  const isIn = entrants.includes(name);
  useEffect(() => {
    if (isIn) onChange({ ...person, enteredAs: name });
  }, [isIn]);
  // The name goes too, or it would be paired with nobody behind it. After a seat, another could read the other brief.
  const mayLeave = seat.mayLeave || !isIn;
  const leaving = useAction(async () => {
    await post(withQuery(`/api${tournamentPage(id)}/me/leave`, { name }), undefined, { token });
    onSignOut(null);
  });

  if (code === "replaced") {
    return html`
      <${Empty} title="Your seat is open somewhere else">
        <p>It is in use in another tab, or on another device.</p>
        <${Button} kind="primary" onClick=${() => location.reload()}>Use it here<//>
      <//>`;
  }
  if (!name || playing === undefined)
    return error ? html`<${Problem} error=${error} />` : html`<${Loading} />`;
  return html`
    <${PageHeader} title=${titleOf(tournament)} below=${html`<span>You are <b><bdi>${name}</bdi></b></span>`} />
    ${code !== "closed" && html`<${Problem} error=${error} />`}
    ${status === "paused" && html`<${Notice} tone="warn">The host has paused play. Your clock is stopped.<//>`}
    ${seat.sitsOut && status !== "finished" && html`<${Notice} tone="warn">The host has left you out. Ask them to bring you back.<//>`}
    ${seat.lostPartner && html`<${Notice}>Your partner has left, so you start afresh with a house bot.<//>`}
    ${
      playing
        ? html`
          <${Seated} key=${playing.match.id} seat=${seat} playing=${playing} clock=${html`<${RoundClock} tournament=${tournament} />`}>
            <${Result} tournament=${tournament} playing=${playing} />
          <//>`
        : html`<${NoMatch} tournament=${tournament} name=${name} error=${error} />`
    }
    <${Rules} key=${tournament.round} tournament=${id} />
    <${Problem} error=${leaving.error} />
    ${
      status === "finished"
        ? html`<div><${Button} kind="quiet" onClick=${() => onSignOut(null)}>Sign out<//></div>`
        : mayLeave &&
          html`<div><${Button} busy=${leaving.busy} onClick=${() => leaving.run()}>Change your name, or leave<//></div>`
    }`;
}

/** @param {{tournament: Tournament, name: string, error: Error | null}} props */
function NoMatch({ tournament, name, error }) {
  const { status, entrants, disqualified, settings } = tournament;
  if (status === "finished") return html`<${Over} tournament=${tournament} />`;
  /** @type {(title: string, advice: string) => unknown} */
  const say = (title, advice) =>
    html`<div class="card" role="status"><${Empty} title=${title}>${advice}<//></div>`;
  if (disqualified.includes(name)) return say("You are out", "The host has disqualified you.");
  if (entrants.includes(name)) {
    const next = status === "open" ? "when the host starts" : "when the host gives you a partner";
    return say(
      "You’re in",
      `Your match appears here ${next}. You can lock your phone, and come back to this page.`,
    );
  }
  if (!error) return html`<${Loading} />`;
  return status === "open" || settings.closed
    ? say("You are not in yet", sentence(error.message))
    : say("Play has begun", `Ask the host to admit you as “${name}”. Your match then appears here.`);
}

/** @param {{tournament: Tournament}} props */
const Over = ({ tournament }) => html`
  <div class="card">
    <${Empty} title="It is over">
      ${hasDebrief(tournament) && html`<${Button} kind="primary" href=${debriefPage(tournament.id)}>See the debrief<//>`}
    <//>
  </div>`;

/** @param {{tournament: Tournament, playing: SeatInMatch}} props */
function Result({ tournament, playing }) {
  const own = playing.match.scores?.[playing.seat];
  const isDebriefed = tournament.round > 0 && tournament.debriefed_rounds === tournament.round;
  const isSecret = tournament.scores_hidden && !isDebriefed;
  const next = isSecret
    ? "Keep your points to yourself. Everyone’s are shown in the debrief."
    : "If you have another match, it appears here.";
  return html`
    <div class="card result">
      <div>
        <${Outcome} playing=${playing}>${own != null && html`You score <b>${amount(own)}</b>.`}<//>
        ${tournament.status !== "finished" && html`<p class="hint">${next}</p>`}
      </div>
      ${hasDebrief(tournament) && html`<${Button} kind="primary" href=${debriefPage(tournament.id)}>See the debrief<//>`}
    </div>`;
}
