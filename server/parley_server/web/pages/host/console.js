/** One tournament's console. */

import { ConnectLine, takesEntries } from "../../components/connect.js";
import { Button } from "../../components/forms.js";
import { Card, PageHeader } from "../../components/layout.js";
import { Progress } from "../../components/progress.js";
import { SecretHash } from "../../components/secret-hash.js";
import { STANDINGS_KEY, Standings } from "../../components/standings.js";
import { Notice, Problem } from "../../components/states.js";
import { withQuery } from "../../lib/api.js";
import { useFeed } from "../../lib/feed.js";
import { titleOf } from "../../lib/format.js";
import { tournamentPage } from "../../lib/links.js";
import { useAction, useResource } from "../../lib/requests.js";
import { html } from "../../lib/ui.js";
import { isLesson, Particulars, WithTournament } from "../tournament/frame.js";
import { AttendanceCard } from "./attendance.js";
import { BudgetCard } from "./budget.js";
import { Confirm, ControlList } from "./confirm.js";
import {
  admitByName,
  CONFIRM_END,
  DELETE,
  END,
  EVERYONE,
  endLadder,
  MOVE_CLOSE,
  muteEveryone,
  PUBLISH,
  start,
  VOID,
} from "./controls.js";
import { useDesk } from "./desk.js";
import { Lesson } from "./lesson.js";
import { OneSidedCard } from "./one-sided.js";
import { AuditLog, Downloads } from "./records.js";
import { HandoutCard, RosterCard } from "./roster.js";
import { withOffset } from "./settings.js";
import { UploadsCard, WorkerNotice } from "./uploads.js";
import { VoidDialog } from "./void.js";

/** @import { Catalog, Tournament } from "../../lib/types.js" */
/** @import { Desk } from "./desk.js" */

/** @param {{id: string, token: string}} props */
export const Console = ({ id, token }) => html`
  <${WithTournament} feed=${useFeed(id)} id=${id}>
    ${(/** @type {Tournament} */ tournament) => html`<${Running} tournament=${tournament} token=${token} />`}
  <//>`;

/** @param {{tournament: Tournament, token: string}} props */
function Running({ tournament, token }) {
  const desk = useDesk(tournament, token);
  const { status, settings, muted, warnings } = tournament;
  const { pending } = desk;
  const [hasBegun, isOver] = [status !== "open", status === "finished"];
  /** @param {Record<string, string>} answers */
  function perform(answers) {
    if (pending === MOVE_CLOSE)
      return desk.perform({ ...pending, body: { closes_at: withOffset(answers.closes_at) } });
    return pending === DELETE ? desk.deleteTournament() : pending && desk.perform(pending, answers);
  }
  return html`
    <${Header} desk=${desk} />
    ${status === "paused" && html`<${Notice} tone="warn">Play is paused, and every clock is stopped.<//>`}
    ${tournament.is_ending && html`<${Notice}>It has closed, and its last matches are in play.<//>`}
    ${muted.includes(EVERYONE) && html`<${Notice}>Everyone's messages are muted.<//>`}
    ${warnings.map((warning) => html`<${Notice} tone="warn">${warning}<//>`)}
    ${!isOver && (settings.uploads || settings.prompts) && html`<${WorkerNotice} desk=${desk} />`}
    ${desk.handouts.map((handout) => html`<${HandoutCard} key=${handout.csv} desk=${desk} handout=${handout} />`)}
    <div class="with-aside">
      <div class="stack cards">
        <${Lesson} desk=${desk} />
        ${
          hasBegun &&
          !tournament.scores_hidden &&
          !isLesson(tournament) &&
          html`
            <${Card} title="Standings" hint=${[...tournament.ranking_notes, STANDINGS_KEY].join(" ")}>
              <${Progress} tournament=${tournament} /><${Standings} tournament=${tournament} pageSize=${8} />
            <//>`
        }
        ${hasBegun && !isLesson(tournament) && html`<${OneSidedCard} desk=${desk} />`}
        <${AttendanceCard} desk=${desk} />
        <${AuditLog} desk=${desk} />
      </div>
      <div class="stack cards">
        ${settings.uploads && html`<${UploadsCard} desk=${desk} />`}
        ${!hasBegun && html`<${RosterCard} desk=${desk} />`}
        ${takesEntries(tournament) && !isLesson(tournament) && html`<${Invitation} desk=${desk} />`}
        ${isOver && html`<${Downloads} desk=${desk} />`}
        ${settings.prompts && html`<${BudgetCard} desk=${desk} />`}
        <${Interventions} desk=${desk} />
        ${hasBegun && !isOver && html`<${Downloads} desk=${desk} />`}
        ${hasBegun && html`<${RosterCard} desk=${desk} />`}
      </div>
    </div>
    ${
      pending === VOID
        ? html`<${VoidDialog} desk=${desk} onClose=${() => desk.confirm(null)} />`
        : pending &&
          html`<${Confirm} control=${pending} onClose=${() => desk.confirm(null)} perform=${perform} />`
    }`;
}

/** @param {{desk: Desk}} props */
function Header({ desk: { tournament, attendance, confirm, perform } }) {
  const action = useAction((/** @type {string} */ route) => perform({ route }));
  const attendees = attendance.data?.entrants;
  const askToStart = () => attendees && confirm(start(tournament, attendees));
  /** The button changes its meaning at once, so the second click of a double one must not count. */
  const once = (/** @type {string} */ route) => (/** @type {MouseEvent} */ click) =>
    click.detail < 2 && action.run(route);
  const next = {
    open: { icon: "play", children: "Start", disabled: !attendees, onClick: askToStart },
    running: { icon: "pause", children: "Pause", onClick: once("pause") },
    paused: { icon: "play", children: "Resume", onClick: once("resume") },
    finished: null,
  }[tournament.status];
  const page = tournamentPage(tournament.id);
  return html`
    <${PageHeader} title=${titleOf(tournament)} above=${html`<a href="/host">Host</a> · ${tournament.id}`}
      below=${html`<${Particulars} tournament=${tournament} />`}>
      <${Button} href=${page}>Public page<//>
      <${Button} icon="screen" href=${`${page}/projector`} target="_blank" rel="opener">Projector<//>
      ${next && html`<${Button} kind="primary" ...${next} />`}
    <//>
    <${Problem} error=${action.error} />`;
}

/** @param {{desk: Desk}} props */
function Invitation({ desk: { tournament, root, token } }) {
  const code = useResource(tournament.needs_code ? root : null, { token }).data?.settings.entry_code;
  const page = withQuery("/enter", { tournament: tournament.id });
  const { prompts, uploads } = tournament.settings;
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  return html`
    <${Card} title="Tell your entrants">
      <p>
        ${"They check their entry"}${(prompts || uploads) && " and hand it in"}${" at "}
        <a href=${page}>${location.host + page}</a>, and connect a bot with:
      </p>
      <${ConnectLine} tournament=${tournament} />
      ${code && html`<p>The entry code is <code>${code}</code>.</p>`}
      <${SecretHash} hash=${tournament.secret_hash} />
      ${
        isLocal &&
        html`<p class="hint">
          This address works only on this computer. For others, run <code>parley serve --host 0.0.0.0</code>,
          and open the address that it prints.
        </p>`
      }
    <//>`;
}

/** @param {{desk: Desk}} props */
function Interventions({ desk: { tournament, confirm } }) {
  /** @type {Catalog | undefined} */
  const catalog = useResource("/api/catalog").data;
  const roles = Object.keys(catalog?.rule_sets.find(({ name }) => name === tournament.game)?.house ?? {});
  const isOpenLadder = tournament.endless && takesEntries(tournament);
  const controls = [
    tournament.admits && admitByName(tournament, roles),
    muteEveryone(tournament),
    isOpenLadder && MOVE_CLOSE,
    tournament.status !== "open" && VOID,
    tournament.status !== "finished" &&
      (isOpenLadder ? endLadder(tournament) : tournament.awaits_end ? CONFIRM_END : END),
    tournament.is_private && PUBLISH,
    ["open", "finished"].includes(tournament.status) && DELETE,
  ];
  return html`
    <${Card} title="Step in" hint="To act on one entrant, choose Manage beside their name.">
      <${ControlList} controls=${controls.filter(Boolean)} onChoose=${confirm} />
    <//>`;
}
