/** What was secret during play, and what the two seats could have reached. */

import { Card, classes, html, Legend, Marker, Plot, tint } from "/static/kit.js";
import { ranges, span } from "./ranges.js";
import { figure, inWords, roleOf, SEATS } from "./rules.js";

/** @import { BargainMatch, Deal, Pair, Scenario, Seat, Setup } from "./rules.js" */
/** @import { Scale } from "/static/components/chart.js" */

/**
 * @typedef {{deal: Deal, points: Pair}} Valued
 * @typedef {{turn: number, seat: Seat, points: Pair}} Offer
 * @typedef {{frontier: Pair[], exact: boolean, reserve: Pair, nash: Valued | null, kalai: Valued | null,
 *   deal: Valued | null, pareto_optimal: boolean | null, offers: Offer[], welfare: number | null,
 *   max_welfare: number}} Analysis
 */

const MOST_DOTS = 80;
const MOST_OFFERS = 200;
const NASH = html`<path class="bargain-nash" d="M0-7.5 2-2.6 7.2-2.3 3.2 1.1 4.4 6.1 0 3.3-4.4 6.1-3.2 1.1-7.2-2.3-2-2.6z" />`;
const KALAI = html`<path class="bargain-kalai" d="M0-7 7 0 0 7-7 0z" />`;

/** @param {{match: BargainMatch, scenario: Scenario, analysis?: Analysis | null}} props */
export const Reveal = ({ match, scenario, analysis }) => html`
  <div class="stack bargain-reveal">
    ${analysis && html`<${Frontier} match=${match} analysis=${analysis} />`}
    <${PointSheet} setup=${match.setup} scenario=${scenario} agreed=${match.ending ? analysis?.deal?.deal : undefined} />
  </div>`;

/** @param {{scenario: Scenario & {issues: Setup["issues"], roles?: Setup["roles"]}}} props */
export const ScenarioView = ({ scenario }) =>
  html`<${PointSheet} setup=${{ roles: {}, ...scenario }} scenario=${scenario} />`;

/** @type {(setup: Pick<Setup, "roles">, title: string) => unknown} */
const heading = (setup, title) => html`
  <thead>
    <tr>
      <th scope="col"><bdi>${title}</bdi></th>
      ${SEATS.map((seat, index) => html`<th scope="col" class=${tint(index)}><bdi>${roleOf(setup, seat)}</bdi></th>`)}
    </tr>
  </thead>`;

/** @param {(seat: Seat) => number[]} values One for a seat, or the two ends of a range. */
const pair = (values) =>
  SEATS.map((seat, index) => html`<td class=${tint(index)}>${values(seat).map(figure).join(" to ")}</td>`);

/** @param {{setup: Pick<Setup, "issues" | "roles">, points: Scenario["points"], agreed?: Deal}} props */
export const IssueTables = ({ setup, points, agreed }) =>
  Object.entries(setup.issues).map(([issue, options]) => {
    const chosen = agreed?.[issue] ?? "";
    const stretches = ranges(options, ...SEATS.map((seat) => points[seat][issue])).flatMap((stretch) =>
      stretch.length > 1 && stretch.includes(chosen) ? [stretch, [chosen]] : [stretch],
    );
    return html`
      <table aria-label=${issue}>
        ${heading(setup, issue)}
        <tbody>
          ${stretches.map((stretch) => {
            const ends = stretch.filter((_, index) => index === 0 || index === stretch.length - 1);
            const isAgreed = ends.length === 1 && ends[0] === chosen;
            return html`
              <tr class=${classes(isAgreed && "agreed")}>
                <th scope="row"><bdi>${span(stretch)}</bdi>${isAgreed && html` <small>agreed</small>`}</th>
                ${pair((seat) => ends.map((option) => points[seat][issue][option]))}
              </tr>`;
          })}
        </tbody>
      </table>`;
  });

/** @param {{setup: Setup, scenario: Scenario, agreed?: Deal}} props */
function PointSheet({ setup, scenario, agreed }) {
  const { points, reserve, discount, briefs } = scenario;
  return html`
    <${Card} title="The secret points" hint=${scenario.name && `From the scenario ${scenario.name}.`}>
      <div class="bargain-sheet">
        <${IssueTables} setup=${setup} points=${points} agreed=${agreed} />
        <table aria-label="Alternatives">
          ${heading(setup, "Alternatives")}
          <tbody>
            <tr><th scope="row">No deal</th>${pair((seat) => [reserve[seat]])}</tr>
            ${SEATS.some((seat) => discount[seat] < 1) && html`<tr><th scope="row">Discount</th>${pair((seat) => [discount[seat]])}</tr>`}
          </tbody>
        </table>
      </div>
      ${
        briefs &&
        SEATS.map(
          (seat) => html`
            <details class="bargain-brief">
              <summary>The brief of <bdi>${roleOf(setup, seat)}</bdi></summary>
              ${briefs[seat].split(/\n+/).map((paragraph) => html`<p dir="auto">${paragraph}</p>`)}
            </details>`,
        )
      }
    <//>`;
}

/** @param {{match: BargainMatch, analysis: Analysis}} props */
function Frontier({ match, analysis }) {
  const { frontier, reserve, nash, kalai } = analysis;
  const deal = match.ending ? analysis.deal : null;
  const paths = SEATS.map((seat) => analysis.offers.filter((offer) => offer.seat === seat));
  const isSampled = paths.some((path) => path.length > MOST_OFFERS);
  const sampled = paths.map(sample);
  // The axes cover the whole match, so that they hold still during a replay.
  const everything = [reserve, ...frontier, ...sampled.flat().map(({ points }) => points)];
  const [xAxis, yAxis] = SEATS.map((seat) => ({
    label: `Points to ${roleOf(match.setup, seat)}`,
    values: [0, ...everything.map((points) => points[seat])],
  }));

  /** @type {(x: Scale, y: Scale) => unknown} */
  function draw(x, y) {
    /** @param {Pair} points */
    const at = ({ A, B }) => `${x(A)},${y(B)}`;
    const far = {
      A: Math.max(frontier[frontier.length - 1].A, reserve.A),
      B: Math.max(frontier[0].B, reserve.B),
    };
    return html`
      <polyline class="bargain-reserve" points=${[{ A: reserve.A, B: far.B }, reserve, { A: far.A, B: reserve.B }].map(at).join(" ")} />
      <polyline class="bargain-frontier" points=${frontier.map(at).join(" ")} />
      ${frontier.length <= MOST_DOTS && frontier.map(({ A, B }) => html`<circle class="bargain-optimum" r="2.5" cx=${x(A)} cy=${y(B)} />`)}
      ${kalai && html`<g transform=${`translate(${at(kalai.points)}) scale(1.5)`}>${KALAI}</g>`}
      ${nash && html`<g transform=${`translate(${at(nash.points)}) scale(1.3)`}>${NASH}</g>`}
      ${sampled.map((path, index) => {
        const made = path.filter(({ turn }) => turn < match.history.length).map(({ points }) => points);
        return html`
          <polyline class=${`bargain-path ${tint(index)}`} points=${made.map(at).join(" ")} />
          ${made.map(({ A, B }) => html`<${Marker} index=${index} x=${x(A)} y=${y(B)} />`)}`;
      })}
      ${deal && html`<circle class="bargain-deal" r="12" transform=${`translate(${at(deal.points)})`} />`}`;
  }

  const legend = [
    [
      html`<path class="bargain-frontier" d="M-7-4 0-2 7 5" />`,
      `Pareto frontier${analysis.exact ? "" : " (sampled)"}`,
    ],
    ...SEATS.map((seat, index) => [
      html`<${Marker} index=${index} />`,
      `Offers of ${roleOf(match.setup, seat)}${isSampled ? " (sampled)" : ""}`,
    ]),
    [html`<path class="bargain-reserve" d="M-6-7v13h13" />`, "No deal"],
    nash && [NASH, "Nash point"],
    kalai && [KALAI, "Kalai-Smorodinsky point"],
    deal && [html`<circle class="bargain-deal" r="6" />`, "Deal"],
  ];
  return html`
    <${Card} title="What was possible" hint=${verdict(match, analysis)}>
      <${Plot} label="The offers' paths, with the Pareto frontier" x=${xAxis} y=${yAxis}>${draw}<//>
      <${Legend} entries=${legend.filter(Boolean)} />
      ${nash && html`<p class="hint">The Nash point is ${inWords(nash.deal)}.</p>`}
    <//>`;
}

/**
 * Evenly spread, with the first and the last.
 * @param {Offer[]} path
 */
function sample(path) {
  const stride = Math.ceil(path.length / MOST_OFFERS);
  return path.filter((_, index) => index % stride === 0 || index === path.length - 1);
}

/** @type {(match: BargainMatch, analysis: Analysis) => string} */
function verdict({ ending }, { pareto_optimal, nash, exact, welfare, max_welfare }) {
  if (!nash && exact) return "No deal was as good for both sides as walking away.";
  if (!ending || pareto_optimal === null)
    return "On the frontier, neither side can gain unless the other loses.";
  const place = pareto_optimal
    ? "The deal is on the frontier: neither side could have gained unless the other lost."
    : "The deal is inside the frontier: one side could have gained at no cost to the other.";
  return `${place} Left on the table: ${figure(max_welfare - (welfare ?? max_welfare))} of the best joint score, ${figure(max_welfare)}.`;
}
