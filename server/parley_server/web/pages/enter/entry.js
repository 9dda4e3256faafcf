/** An entrant's place in one tournament. */

import { takesEntries } from "../../components/connect.js";
import { CopyLine } from "../../components/copy.js";
import { Download } from "../../components/downloads.js";
import { Button } from "../../components/forms.js";
import { Card, Figures, PageHeader } from "../../components/layout.js";
import { Progress } from "../../components/progress.js";
import { Readiness, readinessOf } from "../../components/readiness.js";
import { SecretHashes } from "../../components/secret-hash.js";
import { Failure, Loaded } from "../../components/states.js";
import { ApiError, withQuery } from "../../lib/api.js";
import { useFeed } from "../../lib/feed.js";
import { number, percent, score, sentence, titleOf } from "../../lib/format.js";
import { tournamentPage } from "../../lib/links.js";
import { useResource } from "../../lib/requests.js";
import { html } from "../../lib/ui.js";
import { Particulars, WithTournament } from "../tournament/frame.js";
import { MyMatches } from "./matches.js";
import { PromptCard } from "./prompt.js";
import { StepsCard } from "./steps.js";
import { UploadCard } from "./upload.js";
import { VersionsCard } from "./versions.js";
import { CodeCard } from "./welcome.js";

/** @import { MyStatus } from "../../lib/entry.js" */
/** @import { Tournament } from "../../lib/types.js" */
/** @import { Entrant } from "../enter.js" */

/** @param {{me: Entrant, onSignOut: () => void, children: import("../../lib/ui.js").Children}} props */
export const MyHeader = ({ me, onSignOut, children }) => html`
  <${PageHeader} title=${me.name} above="Signed in as">
    ${children}<${Button} kind="quiet" onClick=${onSignOut}>Sign out<//>
  <//>
  ${
    me.isTokenNew &&
    html`
      <${Card} class="needs-attention info" title="Keep your token"
        hint="It is your way back to this name once you close the tab. If you lose it, only the host can give you another.">
        <${CopyLine} text=${me.token} />
      <//>`
  }`;

/** @param {{id: string, me: Entrant}} props */
export function MyEntry({ id, me }) {
  const feed = useFeed(id);
  const root = `/api${tournamentPage(id)}`;
  /** @type {(route: string, query?: object) => string} */
  const mine = (route, query) => withQuery(`${root}/${route}`, { name: me.name, ...query });
  const live = feed.tournaments.get(id);
  const version = `${live?.status} ${live?.entrant_count}`;
  const resource = useResource(mine("me"), { token: me.token, version, everyMs: 3_000 });
  if (resource.error instanceof ApiError && resource.error.code === "unauthorized") {
    return html`<${Failure} error=${new Error("your token no longer works; ask your host for a new one, then sign out and in again")} />`;
  }

  /** @param {Tournament} tournament */
  const page = (tournament) => (/** @type {MyStatus} */ status) => {
    const isOpen = tournament.status === "open";
    const { prompts, uploads } = tournament.settings;
    if (tournament.needs_code && takesEntries(tournament) && !status.joined && status.roster !== "listed") {
      return html`<${CodeCard} tournament=${tournament} me=${me} onDone=${resource.reload} />`;
    }
    const versions =
      status.versions.length > 0 && html`<${VersionsCard} tournament=${tournament} status=${status} />`;
    const program =
      (status.upload || (uploads && status.may_submit)) &&
      html`<${UploadCard} root=${root} me=${me} status=${status} isLadder=${tournament.endless} onChange=${resource.reload} />`;
    const hasPrompt = status.versions.length ? !status.upload : status.prompted;
    // The key makes it forget a prompt that an upload has replaced.
    const prompt =
      (hasPrompt || (prompts && status.may_submit)) &&
      html`<${PromptCard} key=${status.upload?.key} path=${mine("prompt")} me=${me} hasPrompt=${hasPrompt}
        hasUpload=${status.uploaded} isFrozen=${!status.may_submit} tournament=${tournament} />`;
    const steps =
      !status.prompted &&
      (status.may_submit || !status.uploaded) &&
      (tournament.status !== "finished" || (tournament.admits && !status.joined)) &&
      mayJoin(tournament, status) &&
      html`<${StepsCard} tournament=${tournament} me=${me} hasJoined=${status.joined} />`;
    const hasPlayed = !isOpen && status.joined;
    const matches =
      hasPlayed &&
      html`<${MyMatches} mine=${mine} me=${me} tournament=${tournament} standing=${status.standing} />`;
    const file = hasPlayed && html`<${MyFile} id=${id} path=${mine("me/export")} token=${me.token} />`;
    const hasMain = matches || program || prompt;
    return html`
      <${StatusCard} tournament=${tournament} status=${status} />
      <div class=${hasMain && (steps || file) ? "with-aside" : "stack"}>
        ${hasMain && html`<div class="stack cards">${versions ? [program, prompt, versions, matches] : [matches, program, prompt]}</div>`}
        ${(steps || file) && html`<div class="stack cards">${steps}${file}</div>`}
      </div>`;
  };
  return html`
    <${WithTournament} feed=${feed} id=${id}>
      ${(/** @type {Tournament} */ tournament) => html`<${Loaded} resource=${resource}>${page(tournament)}<//>`}
    <//>`;
}

/** @type {(tournament: Tournament, status: MyStatus) => boolean} */
const mayJoin = ({ settings }, { joined, roster, disqualified }) =>
  !disqualified && (joined || !settings.closed || roster === "listed");

/** @param {{tournament: Tournament, status: MyStatus}} props */
function StatusCard({ tournament, status }) {
  const { standing } = status;
  const field = tournament.standings.filter(
    ({ role, provisional }) => role === standing?.role && !provisional,
  ).length;
  const figures = standing?.mean != null && [
    standing.provisional
      ? { label: "Rank", value: "–", hint: `takes ${number(standing.matches_to_rank)} scored matches` }
      : { label: "Rank", value: standing.rank, hint: `of ${number(field)}` },
    {
      label: "Mean score",
      value: score(standing.mean),
      hint: standing.low !== null && `likely ${score(standing.low, 2)} to ${score(standing.high, 2)}`,
    },
    { label: "Matches", value: number(standing.matches) },
    { label: "Deals", value: percent(standing.deal_rate) },
    { label: "Lost turns", value: number(standing.faults) },
  ];
  return html`
    <${Card} title=${titleOf(tournament)} actions=${html`<${Button} href=${tournamentPage(tournament.id)}>Public page<//>`}
      hint=${html`<span class="row"><${Particulars} tournament=${tournament} /></span>`}>
      <p class="row my-state" role="status">
        <${Readiness} attendee=${status} isOver=${tournament.status === "finished"} />
        <span>${advice(tournament, status)}</span>
      </p>
      ${figures && html`<${Figures} figures=${figures} />`}
      ${tournament.status !== "open" && html`<${Progress} tournament=${tournament} />`}
      <${SecretHashes} tournament=${tournament} />
    <//>`;
}

const WAITING = "You lose nothing meanwhile.";

/** @type {(tournament: Tournament, status: MyStatus) => string} */
function advice(tournament, status) {
  const [isOpen, isOver] = [tournament.status === "open", tournament.status === "finished"];
  const state = readinessOf(status, isOver);
  if (state === "absent" || state === "outside") {
    if (isOver && !tournament.admits) return "You did not take part in this one.";
    if (!mayJoin(tournament, status)) return "You are not on this tournament's roster. Ask its host.";
    if (!isOpen && !tournament.endless) {
      return `It ${isOver ? "was played" : "has started"} without you. Ask the host to admit you.`;
    }
  }
  const player = status.prompted ? "prompt" : status.uploaded ? "program" : "bot";
  const { prompts, uploads } = tournament.settings;
  const ways = [uploads && "upload a program", prompts && "submit a prompt"].filter(Boolean).join(", ");
  const mend = status.may_submit ? " Read why below, mend it and upload it again." : " Its log says why.";
  return {
    disqualified: "Your matches don't count. The host can tell you why.",
    revoked: "Ask the host for a new token.",
    over: "The tournament is over.",
    ready: isOpen
      ? `Your ${player} is in. Play begins when the host starts it.`
      : `Your ${player} is taking part.`,
    unadmitted: `Your ${player} is handed in. Ask the host to admit you.`,
    "on trial": "Your program is in, and is playing its trial.",
    "loses turns": `Your program lost turns in its trial${tournament.endless ? ", so it does not play" : ", but is in"}.${mend}`,
    "cannot start": `Your program can't start, so it ${tournament.endless ? "does not play" : "forfeits its matches"}.${mend}`,
    "no worker": `Your entry is in, and waits for the host's worker to play it. ${WAITING}`,
    "no calls left": `Your prompt is in, but the host has to allow more model calls. ${WAITING}`,
    "model failing": `Your prompt is in, but the host's model is not answering. ${WAITING}`,
    "old token": "Your bot is connected with a token that no longer works here. Restart it with the newest.",
    silent: "Your bot is connected but has stopped answering. Restart it.",
    away: status.may_submit
      ? `You are entered. ${sentence(`${ways} or connect a bot`)}`
      : "You are entered, but no bot of yours is connected.",
    outside: "Your bot is connected, but not to this tournament. Start it with the command below.",
    absent: status.may_submit ? sentence(`${ways} or connect a bot to enter`) : "Connect your bot to enter.",
  }[state];
}

/** @param {{id: string, path: string, token: string}} props */
const MyFile = ({ id, path, token }) => html`
  <${Card} title="Take it with you">
    <ul class="choices">
      <${Download} title="Your matches" path=${path} token=${token} filename=${`${id}-mine.jsonl`}>
        With your private notes, for <code>parley inspect</code>.
      <//>
    </ul>
  <//>`;
