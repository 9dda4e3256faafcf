/** Each entrant's deals against the frontier, and its offers round by round. */

import { Name, tint } from "/static/components/badges.js";
import { Legend, LineChart, Plot } from "/static/components/chart.js";
import { Select } from "/static/components/forms.js";
import { amount, number, plural } from "/static/lib/format.js";
import { extent } from "/static/lib/scales.js";
import { classes, html, useId, useState } from "/static/lib/ui.js";
import { Figure } from "./figure.js";

/** @import { Edges, Scale } from "/static/components/chart.js" */
/** @import { Entrant, Part, Point } from "./types.js" */

const COLOURS = 8;

/** @param {{part: Part}} props */
export function Plots({ part }) {
  const [start, setStart] = useState("0");
  const entrants = part.entrants.slice(Number(start), Number(start) + COLOURS);
  const groups = part.entrants.flatMap((_, i) =>
    i % COLOURS ? [] : [[String(i), `Places ${i + 1}–${Math.min(i + COLOURS, part.entrants.length)}`]],
  );
  return html`
    ${groups.length > 1 && html`<div class="row"><${Select} label="Entrants in the plots" options=${groups} value=${start} onChange=${setStart} /></div>`}
    ${entrants.some(({ points }) => points.length) && html`<${Deals} entrants=${entrants} of=${part.name} />`}
    ${entrants.some(({ offers }) => offers.length) && html`<${Concessions} entrants=${entrants} of=${part.name} />`}`;
}

/** @param {{entrants: Entrant[], of: string}} props */
function Deals({ entrants, of }) {
  const gains = entrants.flatMap(({ points }) => points.flatMap((point) => [point[0], point[1]]));
  const reachable = entrants.flatMap(({ frontiers }) =>
    frontiers.flat().filter((point) => Math.min(...point) >= 0),
  );
  const values = extent([0, ...gains, ...reachable.flat()]);
  const legend = [
    [html`<circle class="deal" r="4" />`, "Deal on its frontier"],
    [html`<circle class="deal inside" r="4" />`, "Deal inside it"],
    [html`<path class="frontier key" d="M-7-4 0-2 7 5" />`, "A scenario's frontier"],
    [html`<rect class="loss" x="-7" y="-7" width="14" height="14" />`, "Worse than no deal"],
  ];
  return html`
    <${Figure} title="Deals against the frontier" of=${of}
      hint="What each side gained over its reserve, before any discount. The further right, the better for the entrant.">
      <div class="panels">
        ${entrants.map((entrant, index) => html`<${Panel} entrant=${entrant} index=${index} values=${values} />`)}
      </div>
      <${Legend} entries=${legend} />
    <//>`;
}

/** @param {{entrant: Entrant, index: number, values: [number, number]}} props */
function Panel({ entrant: { name, matches, deals, points, frontiers }, index, values }) {
  const id = useId();
  /** @type {(x: Scale, y: Scale, edges: Edges) => unknown} */
  function draw(x, y, { left, right, top, bottom }) {
    const area = { x: left, y: top, width: right - left, height: bottom - top };
    /** @param {Point} point */
    const at = ([own, theirs]) => `${x(own)},${y(theirs)}`;
    return html`
      <clipPath id=${id}><rect ...${area} /></clipPath>
      <rect class="loss" ...${area} width=${x(0) - left} />
      <g clip-path=${`url(#${id})`}>
        ${frontiers.map((frontier) => html`<polyline class=${classes("frontier", frontiers.length < 4 && "key")} points=${frontier.map(at).join(" ")} />`)}
      </g>
      <path class="reserve" d=${`M${x(0)} ${top}V${bottom}M${left} ${y(0)}H${right}`} />
      ${points.map(
        ([own, theirs, isEfficient, opponent]) => html`
          <circle class=${classes("deal", !isEfficient && "inside")} r="4" cx=${x(own)} cy=${y(theirs)}>
            <title>${amount(own)}, and ${amount(theirs)} to ${opponent}</title>
          </circle>`,
      )}`;
  }
  return html`
    <div class=${tint(index)}>
      <h3><${Name} name=${name} /></h3>
      <p class="hint">${plural(deals, "deal")} in ${plural(matches, "match", "matches")}${points.length < deals && `, of which ${number(points.length)} are drawn`}</p>
      <${Plot} label=${`The deals of ${name}`} x=${{ label: "Its gain", values }} y=${{ label: "Its opponent's gain", values }}>${draw}<//>
    </div>`;
}

/** @param {{entrants: Entrant[], of: string}} props */
function Concessions({ entrants, of }) {
  const series = entrants
    .map(({ name, offers }, index) => ({
      index,
      name: html`<${Name} name=${name} />`,
      points: offers.map((offer, i) => [i + 1, offer]),
    }))
    .filter(({ points }) => points.length);
  return html`
    <${Figure} title="Concession" of=${of}
      hint="What each entrant's latest offer kept for itself, on average. A match that is over keeps its last offer.">
      <${LineChart} label="Own offer by round" series=${series} x=${{ label: "Round", whole: true, values: [1, 2] }}
        y=${{ label: "Worth of its offer to itself", values: [0] }} />
    <//>`;
}
