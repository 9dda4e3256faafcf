/** The debrief: what the pairs agreed, against what they could have. */

import { Button, Checkbox, Select } from "../components/forms.js";
import { Figures, PageHeader } from "../components/layout.js";
import { Empty, Loaded, Notice, Problem } from "../components/states.js";
import { useHostToken } from "../components/token-form.js";
import { withQuery } from "../lib/api.js";
import { download } from "../lib/download.js";
import { useFeed } from "../lib/feed.js";
import { amount, number, plural, titleOf } from "../lib/format.js";
import { useQuery } from "../lib/hooks.js";
import { consolePage, joinPage, tournamentPage } from "../lib/links.js";
import { useAction, useResource } from "../lib/requests.js";
import { rulings } from "../lib/statistics.js";
import { html, useState } from "../lib/ui.js";
import { Issues } from "./debrief/issues.js";
import { Impasses, Outcomes } from "./debrief/outcomes.js";
import { Deals, FirstOffers } from "./debrief/plots.js";
import { Transcript } from "./debrief/transcript.js";
import { PrivateLesson, WithTournament } from "./tournament/frame.js";

/** @import { Debrief, DebriefedMatch } from "../lib/lessons.js" */
/** @import { Tournament } from "../lib/types.js" */
/** @typedef {{debrief: Debrief, showsNames: boolean, onOpen: (match: DebriefedMatch) => void}} SectionProps */

export const stylesheet = ["../styles/desk.css", "debrief/debrief.css"].map(
  (name) => new URL(name, import.meta.url),
);

const ALL = "all";

/** @param {{id: string}} props */
export default function DebriefPage({ id }) {
  /** @param {Tournament} tournament */
  const page = (tournament) =>
    tournament.status === "finished" || tournament.debriefed_rounds > 0
      ? html`<${Rounds} tournament=${tournament} />`
      : html`
        <${PageHeader} title=${titleOf(tournament)} above="Debrief" />
        <${Empty} title="Not yet">The debrief shows everyone’s private values, so it appears here once play is over, or once the host opens a round’s.<//>`;
  return html`<${WithTournament} feed=${useFeed(id)} id=${id}>${page}<//>`;
}

/** @param {{tournament: Tournament}} props */
function Rounds({ tournament }) {
  const [names, setNames] = useQuery("names");
  const [chosen, choose] = useQuery("round");
  const isOver = tournament.status === "finished";
  const last = isOver ? tournament.round : tournament.debriefed_rounds;
  // Rounds may have different cases, so the latest comes first. The host's token could read further than the class.
  const round = isOver && (chosen === ALL || last < 2) ? "" : String(Math.min(Number(chosen) || last, last));
  const [isHost] = useHostToken();
  const [opened, open] = useState(/** @type {DebriefedMatch | null} */ (null));
  const path = `/api${tournamentPage(tournament.id)}/debrief`;
  const resource = useResource(withQuery(path, { round }), { version: rulings(tournament), isPaged: true });
  const showsNames = names !== "hidden";
  const rounds = Array.from({ length: last }, (_, i) => [`${i + 1}`, `Round ${i + 1}`]);
  if (isOver && last > 1) rounds.push([ALL, "All rounds"]);
  const separator = (1.5).toLocaleString().includes(",") ? "semicolon" : null;
  const sheet = withQuery(`${path}.csv`, { round, names: showsNames ? null : false, separator });
  const saving = useAction(() => download(sheet, "", `${tournament.id}-debrief.csv`));

  /** @param {Debrief} debrief */
  function sections(debrief) {
    const shared = { debrief, showsNames, onOpen: open };
    const leftOut = `${plural(debrief.left_out, "match is", "matches are")} left out: void, or with a disqualified entrant.`;
    if (debrief.matches.length === 0)
      return html`<${Empty} title="No match counts">${debrief.left_out > 0 && leftOut}<//>`;
    return html`
      <div class="card"><${Figures} figures=${headlines(debrief)} /></div>
      ${!debrief.one_scenario && html`<${Notice}>These matches had different scenarios, so they share no frontier and no issues.<//>`}
      <div class="columns"><${Deals} ...${shared} /><${FirstOffers} ...${shared} /></div>
      <${Issues} debrief=${debrief} />
      <div class="with-aside"><${Outcomes} ...${shared} /><${Impasses} ...${shared} /></div>
      ${debrief.left_out > 0 && html`<p class="hint">${leftOut}</p>`}
      ${opened && html`<${Transcript} id=${opened.id} roles=${showsNames ? null : debrief.roles} onClose=${() => open(null)} />`}`;
  }
  if (/** @type {{code?: string} | null} */ (resource.error)?.code === "unpublished")
    return html`<${PrivateLesson} title="This debrief is for the class" />`;
  return html`
    <${PageHeader} title=${round ? `Debrief of round ${round}` : "Debrief"}
      above=${html`<a href=${tournamentPage(tournament.id)}>${titleOf(tournament)}</a>`}>
      ${!isOver && html`<${Button} href=${isHost ? consolePage(tournament.id) : joinPage(tournament.id)}>${isHost ? "Back to the console" : "Back to your seat"}<//>`}
      ${rounds.length > 1 && html`<${Select} label="Round" options=${rounds} value=${round || ALL} onChange=${choose} />`}
      <${Checkbox} label="Hide names" value=${!showsNames}
        onChange=${(/** @type {boolean} */ hides) => setNames(hides ? "hidden" : "")} />
      ${resource.data && html`<${Button} icon="download" onClick=${() => saving.run()}>CSV<//>`}
    <//>
    <${Problem} error=${saving.error} />
    <${Loaded} resource=${resource}>${sections}<//>`;
}

/** @param {Debrief} debrief */
function headlines({ matches, roles, reserve, deals, impasses, best_joint, mean_left_on_table }) {
  const agreed = matches.filter(({ ending }) => ending === "deal");
  const forfeits = matches.length - deals - impasses;
  const losing = agreed.filter(({ below_reserve }) => below_reserve.length > 0).length;
  const unsure = agreed.filter(({ efficient }) => efficient === null).length;
  const delay = agreed.reduce((sum, { lost_to_delay }) => sum + (lost_to_delay ?? 0), 0) / deals;
  return [
    { label: "Deals", value: number(deals), hint: `of ${plural(matches.length, "match", "matches")}` },
    {
      label: "Impasses",
      value: number(impasses),
      hint: forfeits > 0 && `and ${plural(forfeits, "forfeit")}`,
    },
    unsure < deals && {
      label: "Efficient deals",
      value: number(agreed.filter(({ efficient }) => efficient).length),
      hint: `of ${plural(deals, "deal")}${unsure ? `; ${unsure} more may be` : ""}`,
    },
    mean_left_on_table !== null && {
      label: "Left on the table",
      value: amount(mean_left_on_table),
      hint: `in the average deal${delay > 0 ? `, ${amount(delay)} of it through delay` : ""}`,
    },
    best_joint !== null && {
      label: "Best joint score",
      value: amount(best_joint),
      hint: "both sides added up",
    },
    Object.keys(reserve).length > 0 && {
      label: "No deal gives",
      value: Object.keys(roles)
        .map((seat) => amount(reserve[seat]))
        .join(" and "),
      hint: `to ${Object.values(roles).join(" and ")}`,
    },
    losing > 0 && {
      label: "Worse than no deal",
      value: number(losing),
      hint: `of ${plural(deals, "deal")}, for one side or both`,
    },
  ].filter(Boolean);
}
