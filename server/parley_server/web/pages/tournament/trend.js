/** Score over time, for the leaders and for one more entrant. */

import { Name } from "../../components/badges.js";
import { LineChart } from "../../components/chart.js";
import { Select } from "../../components/forms.js";
import { html, useState } from "../../lib/ui.js";

const LEADERS = 7;

/** @param {{timeline: import("../../lib/types.js").Timeline, ranking: string[]}} props */
export function Trend({ timeline, ranking }) {
  const [extra, setExtra] = useState("");
  const means = new Map(Object.entries(timeline.means));
  const crowd = ranking.length > LEADERS + 1;
  // In order of name, so that lines keep their colours when ranks change.
  const leaders = (crowd ? ranking.slice(0, LEADERS) : ranking).toSorted();
  const series = [...new Set([...leaders, extra])]
    .filter((name) => means.has(name))
    .map((name) => ({
      name: html`<${Name} name=${name} />`,
      points: (means.get(name) ?? []).flatMap((mean, i) =>
        mean === null ? [] : [[timeline.played[i], mean]],
      ),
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
