/** The report, or one figure of it for a notebook. Every figure comes worked out, and is only drawn here. */

import { Button, Select } from "/static/components/forms.js";
import { Card, PageHeader } from "/static/components/layout.js";
import { STANDINGS_KEY, Standings } from "/static/components/standings.js";
import { Notice } from "/static/components/states.js";
import { gameFrom } from "/static/games/modules.js";
import { plural } from "/static/lib/format.js";
import { html, render, useState } from "/static/lib/ui.js";
import { HeatMap } from "/static/pages/tournament/heat-map.js";
import { Figure, FigureTable } from "./figure.js";
import { Replay, Transcripts } from "./matches.js";
import { Plots } from "./plots.js";

/** @import { Data, Part } from "./types.js" */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const transcripts =
  data.parts?.flatMap((part) => part.transcripts) ?? (data.transcript ? [data.transcript] : []);
const games = new Map();
for (const name of new Set(transcripts.map(({ match }) => match.game))) {
  games.set(
    name,
    await gameFrom(name, async () => ({
      module: data.renderers[name] && (await import(data.renderers[name])),
    })),
  );
}

/** @param {{parts: Part[]}} props */
function Report({ parts }) {
  const [part, setPart] = useState(parts[0]);
  const entrants = plural(part.standings.standings.length, "entrant");
  return html`
    <${PageHeader} above="Parley report" title=${part.title}
      below=${`${plural(part.played, "match", "matches")} of ${part.name} · ${entrants}, against ${part.against}`}>
      ${
        parts.length > 1 &&
        parts.map(
          (each) => html`
            <${Button} kind=${each === part ? "primary" : undefined} aria-pressed=${each === part}
              onClick=${() => setPart(each)}>${each.name}<//>`,
        )
      }
    <//>
    <${Game} key=${part.name} part=${part} />`;
}

/** @param {{part: Part}} props */
const Game = ({ part }) => html`
  ${part.warnings.map((warning) => html`<${Notice} tone="warn">${warning}<//>`)}
  <div class="columns">
    <${Figure} title="Standings" hint=${`Mean score against ${part.against}.`} of=${part.name}
      footnote=${[STANDINGS_KEY, ...part.notes].join(" ")}>
      <${Standings} tournament=${part.standings} forPrint />
    <//>
    <${Figure} title="Head to head" hint="Each row's mean score against each column." of=${part.name}>
      <${HeatMap} grid=${part.grid} />
    <//>
  </div>
  <${Behaviours} behaviours=${part.behaviours} />
  <${Plots} part=${part} />
  ${
    part.differences.length > 1 &&
    html`
      <${Card} title="Differences"
        hint="Each interval is for its own pair. The verdicts allow for the number of pairs, by Holm's method. What is needed gives an 80% chance of showing a difference of this size.">
        <${FigureTable} label="Differences" cells=${part.differences} />
      <//>`
  }
  ${part.usage.length > 1 && html`<${Card} title="Tokens and cost"><${FigureTable} label="Tokens and cost" cells=${part.usage} /><//>`}
  <${Transcripts} part=${part} games=${games} />
  <${Card} title="Settings">
    <pre>${part.settings}</pre>
    ${Object.entries(part.prompts).map(
      ([name, prompt]) =>
        html`<details><summary>The prompt of <bdi>${name}</bdi></summary><pre>${prompt}</pre></details>`,
    )}
  <//>`;

/** @param {{behaviours: Part["behaviours"]}} props */
function Behaviours({ behaviours }) {
  const [by, setBy] = useState("entrant");
  const [conduct, deals] = behaviours[by];
  const names = by === "entrant" ? 1 : 2;
  return html`
    <${Card} title="How they negotiated"
      actions=${html`<${Select} label="By" options=${Object.keys(behaviours)} value=${by} onChange=${setBy} />`}
      hint="The reserve is what no deal is worth, and the advantage is the score above it. Below reserve is the share of matches that ended in a worse deal than none. Concession runs from the first offer to the last. The joint score adds both sides' scores, with or without a deal.">
      <${FigureTable} label="How they negotiated" cells=${conduct} names=${names} />
      ${deals[0].length > names && html`<${FigureTable} label="Their deals" cells=${deals} names=${names} />`}
    <//>`;
}

const { parts, standings, transcript } = data;
render(
  html`
    <main class="report">
      ${parts && html`<${Report} parts=${parts} />`}
      ${standings && html`<${Figure} title="Standings" of="results"><${Standings} tournament=${standings} forPrint /><//>`}
      ${transcript && html`<${Replay} transcript=${transcript} games=${games} />`}
    </main>`,
  document.body,
);
