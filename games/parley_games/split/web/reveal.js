/** What was secret during play, and what the two seats could have reached. */

import {
  Card,
  html,
  Legend,
  LineChart,
  Marker,
  Name,
  number,
  Plot,
  percent,
  SeatMark,
  tint,
} from "/static/kit.js";
import { Glyph } from "./glyphs.js";
import { SEATS, whoGetsWhat } from "./rules.js";

/** @import { Bundle, Division, Seat, SplitMatch } from "./rules.js" */
/** @import { Scale } from "/static/components/chart.js" */

/**
 * @typedef {Record<Seat, number>} Pair
 * @typedef {{bundles: Division, scores: Pair}} Outcome
 * @typedef {{turn: number, seat: Seat, points: Pair, scores: Pair}} Offer
 * @typedef {{frontier: Pair[], exact: boolean, nash: Outcome | null, deal: Outcome | null,
 *   pareto_optimal: boolean | null, offers: Offer[]}} Analysis
 */

/** @param {{match: SplitMatch, values: Record<Seat, Bundle>, analysis?: Analysis | null}} props */
export function Reveal({ match, values, analysis }) {
  const offers = analysis?.offers.filter(({ turn }) => turn < match.history.length) ?? [];
  return html`
    <div class="reveal">
      <${Values} match=${match} values=${values} />
      ${
        analysis &&
        html`
        ${analysis.offers.length > 0 && html`<${Worths} offers=${offers} all=${analysis.offers} />`}
        <${Frontier} match=${match} analysis=${analysis} offers=${offers} />`
      }
    </div>`;
}

/** @param {{match: SplitMatch, values: Record<Seat, Bundle>}} props */
function Values({ match, values }) {
  const largest = Math.max(...SEATS.flatMap((seat) => Object.values(values[seat]).map(Math.abs))) || 1;
  /** @type {(seat: Seat, item: string) => unknown} */
  const bar = (seat, item) => html`
    <td class=${tint(SEATS.indexOf(seat))}>
      <span class=${values[seat][item] < 0 ? "value unwanted" : "value"}
        style=${{ "--share": Math.abs(values[seat][item]) / largest }}>${number(values[seat][item])}</span>
    </td>`;
  /** @param {Seat} seat */
  const heading = (seat) => html`<th scope="col"><${SeatName} match=${match} seat=${seat} /></th>`;
  return html`
    <${Card} title="The secret values" hint="Points for one of each item.">
      <table class="value-table" aria-label="Values">
        <thead><tr>${heading("A")}<th scope="col">Item</th>${heading("B")}</tr></thead>
        <tbody>
          ${Object.keys(match.setup.pool).map(
            (item) =>
              html`<tr>${bar("A", item)}<th scope="row"><${Glyph} item=${item} /> ${item}</th>${bar("B", item)}</tr>`,
          )}
        </tbody>
      </table>
    <//>`;
}

/** @param {{match: SplitMatch, seat: Seat}} props */
const SeatName = ({ match, seat }) =>
  html`<span class="seat-name"><${SeatMark} seat=${seat} index=${SEATS.indexOf(seat)} /><${Name} name=${match.seats[seat]} /></span>`;

/** @param {{offers: Offer[], all: Offer[]}} props */
function Worths({ offers, all }) {
  /** @param {Offer} offer */
  const when = ({ turn }) => turn / 2 + 1;
  const series = SEATS.map((seat) => ({
    name: `To ${seat}`,
    points: offers.map((offer) => [when(offer), offer.points[seat]]),
  }));
  // The axes cover the whole match, so that they hold still during a replay.
  const x = { label: "Round", whole: true, values: [1, 2, ...all.map(when)] };
  const y = { label: "Points", values: [0, ...all.flatMap(({ points }) => [points.A, points.B])] };
  return html`
    <${Card} title="What each offer was worth">
      <${LineChart} label="Each seat's points for each offer, by round" series=${series} x=${x} y=${y} />
    <//>`;
}

const MOST_DOTS = 80;
const NASH = html`<path class="nash" d="M0-7.5 2-2.6 7.2-2.3 3.2 1.1 4.4 6.1 0 3.3-4.4 6.1-3.2 1.1-7.2-2.3-2-2.6z" />`;

/** @param {{match: SplitMatch, analysis: Analysis, offers: Offer[]}} props */
function Frontier({ match, analysis, offers }) {
  const { frontier, nash } = analysis;
  const deal = match.ending ? analysis.deal : null;
  const format = match.setup.rules.scoring === "share" ? percent : number;
  const everything = [...frontier, ...analysis.offers.map(({ scores }) => scores)];
  const [xAxis, yAxis] = SEATS.map((seat) => ({
    label: `${seat}’s score`,
    format,
    values: [0, ...everything.map((scores) => scores[seat])],
  }));

  /** @type {(x: Scale, y: Scale) => unknown} */
  function draw(x, y) {
    /** @param {Pair} scores */
    const at = ({ A, B }) => `${x(A)},${y(B)}`;
    const edge = frontier.map(at).join(" ");
    const [top, right] = [frontier[0], frontier[frontier.length - 1]];
    const [A, B] = [xAxis, yAxis].map(({ values }) => Math.min(...values));
    const corners = [
      { A: right.A, B },
      { A, B },
      { A, B: top.B },
    ];
    return html`
      <polygon class="reachable" points=${`${edge} ${corners.map(at).join(" ")}`} />
      <polyline class="frontier" points=${edge} />
      ${frontier.length <= MOST_DOTS && frontier.map((scores) => html`<circle class="optimum" r="2.5" cx=${x(scores.A)} cy=${y(scores.B)} />`)}
      <polyline class="offer-path" points=${offers.map(({ scores }) => at(scores)).join(" ")} />
      ${nash && html`<g transform=${`translate(${at(nash.scores)}) scale(1.4)`}>${NASH}</g>`}
      ${offers.map(({ seat, scores }) => html`<${Marker} index=${SEATS.indexOf(seat)} x=${x(scores.A)} y=${y(scores.B)} />`)}
      ${deal && html`<circle class="deal" r="11" transform=${`translate(${at(deal.scores)})`} />`}`;
  }

  const legend = [
    [
      html`<path class="frontier" d="M-7-4 0-2 7 5" />`,
      `Pareto frontier${analysis.exact ? "" : " (sampled)"}`,
    ],
    ...SEATS.map((seat, index) => [html`<${Marker} index=${index} />`, `${seat}’s offers`]),
    nash && [NASH, "Nash point"],
    deal && [html`<circle class="deal" r="6" />`, "Deal"],
  ];
  return html`
    <${Card} class="frontier-card" title="What was possible" hint=${verdict(match, analysis)}>
      <${Plot} label="The offers' path, with the Pareto frontier" x=${xAxis} y=${yAxis}>${draw}<//>
      <${Legend} entries=${legend.filter(Boolean)} />
      ${
        nash &&
        html`
        <p class="hint">
          At the Nash point ${whoGetsWhat(nash.bundles)}.
        </p>`
      }
    <//>`;
}

/** @type {(match: SplitMatch, analysis: Analysis) => string} */
function verdict({ ending }, { pareto_optimal }) {
  if (!ending || pareto_optimal === null)
    return "On the frontier, neither seat can gain unless the other loses.";
  return pareto_optimal
    ? "The deal is on the frontier: neither seat could have gained unless the other lost."
    : "The deal is inside the frontier: one seat could have gained at no cost to the other.";
}
