/** Every pair as a point: its outcome against the frontier, and its first offers against its outcome. */

import { tint } from "../../components/badges.js";
import { Legend, Marker, Plot } from "../../components/chart.js";
import { Card } from "../../components/layout.js";
import { amount } from "../../lib/format.js";
import { classes, html } from "../../lib/ui.js";
import { labelOf } from "./outcomes.js";

/** @import { Scale } from "../../components/chart.js" */
/** @import { DebriefedMatch } from "../../lib/lessons.js" */
/** @import { SectionProps } from "../debrief.js" */
/** @typedef {{match: DebriefedMatch, x: number, y: number}} Point */

const MOST_NAMED = 8;
const MOST_COUNTED = 90;

/**
 * Points that would hide each other are drawn once, with their count.
 * @param {Point[]} points
 */
const stacked = (points) => [
  ...Map.groupBy(points, ({ x, y }) => `${x.toPrecision(9)} ${y.toPrecision(9)}`).values(),
];

/**
 * A stack's count stands beside it. In a crowd those would hide the points, so there its size tells instead.
 * @param {{stack: Point[], crowd: number, below?: boolean, children: unknown}} props
 */
const Counted = ({ stack: { length }, crowd, below, children }) =>
  crowd > MOST_COUNTED
    ? html`<g class="crowded" transform=${`scale(${0.45 * length ** 0.25})`}>${children}</g>`
    : html`${children}${length > 1 && html`<text x="0.8em" y=${below ? "1.3em" : "-0.6em"}>×${length}</text>`}`;

/** @type {(stack: Point[], showsNames: boolean) => string} */
const described = (stack, showsNames) =>
  [
    ...stack.slice(0, MOST_NAMED).map(({ match }) => labelOf(match, showsNames)),
    ...(stack.length > MOST_NAMED ? ["…"] : []),
  ].join("\n");

/** @param {SectionProps} props */
export function Deals({
  debrief: { roles, matches, frontier, frontier_is_exact, reserve },
  showsNames,
  onOpen,
}) {
  const [first, second] = Object.keys(roles);
  /** @param {string} wanted */
  const points = (wanted) =>
    matches
      .filter(({ ending }) => ending === wanted)
      .map((match) => ({ match, x: match.scores[first] ?? 0, y: match.scores[second] ?? 0 }));
  const [deals, impasses] = [points("deal"), points("no_deal")];
  const edge = frontier.map((scores) => ({ x: scores[first], y: scores[second] }));
  const floor = first in reserve ? [{ x: reserve[first], y: reserve[second] }] : [];
  const everything = [...edge, ...deals, ...impasses, ...floor];
  const [right, top] = [edge.at(-1)?.x ?? 0, edge[0]?.y ?? 0];

  /** @type {(x: Scale, y: Scale) => unknown} */
  const draw = (x, y) => html`
    ${floor.map(
      (corner) =>
        html`<path class="as-asked" fill="none" d=${`M${x(corner.x)} ${y(Math.max(top, corner.y))}V${y(corner.y)}H${x(Math.max(right, corner.x))}`} />`,
    )}
    <polyline class="best-deals" points=${edge.map((point) => `${x(point.x)},${y(point.y)}`).join(" ")} />
    ${[...stacked(impasses), ...stacked(deals)].map(
      (stack) => html`
        <g class=${classes("outcome", kindOf(stack[0].match))} transform=${`translate(${x(stack[0].x)} ${y(stack[0].y)})`}
          onClick=${() => onOpen(stack[0].match)}>
          <title>${amount(stack[0].x)} and ${amount(stack[0].y)}${"\n"}${described(stack, showsNames)}</title>
          <${Counted} stack=${stack} crowd=${matches.length}>${SHAPES[kindOf(stack[0].match)]}<//>
        </g>`,
    )}`;
  const kinds = new Set([...deals, ...impasses].map(({ match }) => kindOf(match)));
  const legend = [
    edge.length > 0 && [
      html`<path class="best-deals" d="M-7-4 0-2 7 5" />`,
      `Frontier${frontier_is_exact ? "" : " (sampled)"}`,
    ],
    floor.length > 0 && [html`<path class="as-asked" fill="none" d="M-6-7V6H7" />`, "No deal’s values"],
    ...Object.entries(KINDS)
      .filter(([kind]) => kinds.has(/** @type {keyof typeof KINDS} */ (kind)))
      .map(([kind, name]) => [
        html`<g class=${`outcome ${kind}`} transform="scale(0.7)">${SHAPES[/** @type {keyof typeof KINDS} */ (kind)]}</g>`,
        name,
      ]),
  ];
  return html`
    <${Card} title="Every pair’s outcome" hint=${edge.length > 0 && "On the frontier, neither side can gain unless the other loses."}>
      <${Plot} label="Each pair's two scores, with the frontier"
        x=${{ label: `${roles[first]}’s score`, values: [0, ...everything.map(({ x }) => x)] }}
        y=${{ label: `${roles[second]}’s score`, values: [0, ...everything.map(({ y }) => y)] }}>${draw}<//>
      <${Legend} entries=${legend.filter(Boolean)} />
      ${edge.length > 0 && matches.some(({ lost_to_delay }) => lost_to_delay) && html`<p class="hint">Delay shrank some scores, so an efficient deal may lie inside the frontier.</p>`}
      ${matches.length > MOST_COUNTED && html`<p class="hint">A larger mark stands for more matches.</p>`}
    <//>`;
}

const KINDS = { efficient: "Efficient deal", inside: "Inefficient deal", agreed: "Deal", impasse: "Impasse" };
const SHAPES = {
  efficient: html`<circle r="9" />`,
  inside: html`<circle r="8" />`,
  agreed: html`<circle r="8" />`,
  impasse: html`<path d="M-7-7 7 7M7-7-7 7" />`,
};

/** @type {(match: DebriefedMatch) => keyof typeof KINDS} */
function kindOf({ ending, efficient }) {
  if (ending !== "deal") return "impasse";
  if (efficient === null) return "agreed";
  return efficient ? "efficient" : "inside";
}

/** @param {SectionProps} props */
export function FirstOffers({ debrief: { roles, matches }, showsNames, onOpen }) {
  const series = Object.keys(roles).map((seat) =>
    matches
      .filter(({ ending, first_offers }) => ending !== "forfeit" && seat in first_offers)
      .map((match) => ({ match, x: match.first_offers[seat][seat], y: match.scores[seat] ?? 0 })),
  );
  const all = series.flat();
  if (all.length === 0) return null;
  const [low, high] = [Math.min, Math.max].map((pick) => all.reduce((end, { x }) => pick(end, x), all[0].x));

  /** @type {(x: Scale, y: Scale) => unknown} */
  const draw = (x, y) => html`
    <line class="as-asked" x1=${x(low)} y1=${y(low)} x2=${x(high)} y2=${y(high)} />
    ${series.map((points, index) =>
      [true, false]
        .flatMap((isDeal) => stacked(points.filter(({ match }) => (match.ending === "deal") === isDeal)))
        .map(
          (stack) => html`
          <g class=${classes("opening", tint(index), stack[0].match.ending !== "deal" && "hollow")}
            transform=${`translate(${x(stack[0].x)} ${y(stack[0].y)})`} onClick=${() => onOpen(stack[0].match)}>
            <title>Asked for ${amount(stack[0].x)}, got ${amount(stack[0].y)}${"\n"}${described(stack, showsNames)}</title>
            <${Counted} stack=${stack} crowd=${matches.length} below=${index > 0}>
              <g transform=${`scale(${index ? 1.7 : 2.3})`}><${Marker} index=${index} /></g>
            <//>
          </g>`,
        ),
    )}`;
  const legend = [
    ...Object.values(roles).map((role, index) => [html`<${Marker} index=${index} />`, role]),
    [html`<circle class="hollow-key" r="4" />`, "Ended in impasse"],
    [html`<path class="as-asked" d="M-7 7 7-7" />`, "Got what they asked"],
  ];
  return html`
    <${Card} title="First offers and outcomes" hint="What each side first asked for, and what it got.">
      <${Plot} label="Each side's first offer against its score" x=${{ label: "Own first offer", values: [low, high] }}
        y=${{ label: "Own score", values: [low, high, ...all.map(({ y }) => y)] }}>${draw}<//>
      <${Legend} entries=${legend} />
    <//>`;
}
