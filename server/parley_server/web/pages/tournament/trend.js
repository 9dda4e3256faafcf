/** Score over time, for the leaders and for one more entrant. */

import { Name } from "../../components/badges.js";
import { LineChart } from "../../components/chart.js";
import { Select } from "../../components/forms.js";
import { html, useState } from "../../lib/ui.js";

/** @import { Timeline, Tournament } from "../../lib/types.js" */

const LEADERS = 7;

/**
 * The server samples every few matches, so the last point comes from the standings.
 * A finalist's mean there is of the final, which the lines leave out.
 * @type {(name: string, timeline: Timeline, tournament: Tournament) => number[][]}
 */
function lineOf(name, timeline, { played, standings }) {
  const points = timeline.means[name].flatMap((mean, i) =>
    mean === null ? [] : [[timeline.played[i], mean]],
  );
  const row = standings.find((each) => each.name === name);
  const isBehind = played > (timeline.played.at(-1) ?? 0);
  return isBehind && row?.matches && row.mean !== null && !row.finalist
    ? [...points, [played, row.mean]]
    : points;
}

/** @param {{timeline: Timeline, tournament: Tournament}} props */
export function Trend({ timeline, tournament }) {
  const [extra, setExtra] = useState("");
  const ranking = tournament.standings.map(({ name }) => name);
  const crowd = ranking.length > LEADERS + 1;
  // In order of name, so that lines keep their colours when ranks change.
  const leaders = (crowd ? ranking.slice(0, LEADERS) : ranking).toSorted();
  const series = [...new Set([...leaders, extra])]
    .filter((name) => Object.hasOwn(timeline.means, name))
    .map((name) => ({
      name: html`<${Name} name=${name} />`,
      points: lineOf(name, timeline, tournament),
    }));
  return html`
    <${LineChart} label="Mean score by matches played" series=${series}
      x=${{ label: "Matches played", whole: true }} y=${{ label: "Mean score" }} />
    ${
      crowd &&
      html`<${Select} label="Compare with the leaders" value=${extra} onChange=${setExtra}
        options=${[["", "Nobody"], ...ranking.toSorted((a, b) => a.localeCompare(b))]} />`
    }`;
}
