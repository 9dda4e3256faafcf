/** Axes, and the line chart. Charts are drawn in pixels, so their type stays the size of the page's. */

import { number } from "../lib/format.js";
import { useSize } from "../lib/hooks.js";
import { linear, niceTicks } from "../lib/scales.js";
import { html } from "../lib/ui.js";
import { tint } from "./badges.js";

/** @import { Children } from "../lib/ui.js" */
/** @typedef {{label?: string, values: number[], whole?: boolean, format?: (value: number) => string}} Axis */
/** @typedef {(value: number) => number} Scale */
/** @typedef {{left: number, right: number, top: number, bottom: number}} Edges */

/**
 * Axes that cover the given values. The child is called with the two scales and their ends, and draws in SVG.
 * @param {{label: string, x: Axis, y: Axis, children: (x: Scale, y: Scale, edges: Edges) => Children}} props
 */
export function Plot({ label, children, ...axes }) {
  const { ref, width, height } = useSize();
  const em = ref.current ? Number.parseFloat(getComputedStyle(ref.current).fontSize) : 0;
  const [top, bottom] = [em, height - (axes.x.label ? 3.4 : 2) * em];
  const yTicks = niceTicks(axes.y.values, (bottom - top) / (3.5 * em), axes.y.whole);
  const longest = Math.max(3, ...yTicks.map((tick) => (axes.y.format ?? number)(tick).length));
  const [left, right] = [((axes.y.label ? 2.2 : 1) + 0.75 * longest) * em, width - 1.4 * em];
  const xTicks = niceTicks(axes.x.values, (right - left) / (6 * em), axes.x.whole);
  const [x, y] = [linear(xTicks, [left, right]), linear(yTicks, [bottom, top])];
  const drawing = () => html`
    <svg role="img" aria-label=${label} width=${width} height=${height}>
      ${yTicks.map(
        (tick) => html`
          <line class="grid" x1=${left} x2=${right} y1=${y(tick)} y2=${y(tick)} />
          <text x=${left - 0.6 * em} y=${y(tick)} dy="0.35em" text-anchor="end">
            ${(axes.y.format ?? number)(tick)}
          </text>`,
      )}
      ${xTicks.map(
        (tick) => html`
          <text x=${x(tick)} y=${bottom + 1.5 * em} text-anchor="middle">${(axes.x.format ?? number)(tick)}</text>`,
      )}
      <text x=${(left + right) / 2} y=${height - 0.3 * em} text-anchor="middle">${axes.x.label}</text>
      <text transform=${`translate(${em} ${(top + bottom) / 2}) rotate(-90)`} text-anchor="middle">
        ${axes.y.label}
      </text>
      ${children(x, y, { left, right, top, bottom })}
    </svg>`;
  return html`<div class="plot" ref=${ref}>${width > 0 && drawing()}</div>`;
}

/** @typedef {{name: Children, points: [x: number, y: number][], index?: number}} Series */

const MARKERS = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-3.6-3.6h7.2v7.2h-7.2z",
  "M0-5 4.8 3.6h-9.6z",
  "M0-5 5 0 0 5-5 0z",
  "M0 5 4.8-3.6h-9.6z",
  "M-1.6-5h3.2v3.4H5v3.2H1.6V5h-3.2V1.6H-5v-3.2h3.4z",
  "M5 0-3.6 4.8v-9.6z",
  "M-5 0 3.6 4.8v-9.6z",
];
const MARKERS_PER_LINE = 8;

/**
 * A series' own shape, so that colour is not all that tells it from the others.
 * @param {{index: number, x?: number, y?: number}} props
 */
export const Marker = ({ index, x = 0, y = 0 }) =>
  html`<path class=${`marker ${tint(index)}`} d=${MARKERS[index % MARKERS.length]}
    transform=${`translate(${x} ${y})`} />`;

/** @param {{entries: [symbol: Children, name: Children][]}} props */
export const Legend = ({ entries }) => html`
  <ul class="legend">
    ${entries.map(([symbol, name]) => html`<li><svg viewBox="-8 -8 16 16" aria-hidden="true">${symbol}</svg>${name}</li>`)}
  </ul>`;

/**
 * An axis's `values` are any that it should cover besides the points.
 * @param {{label: string, series: Series[], x?: Partial<Axis>, y?: Partial<Axis>}} props
 */
export function LineChart({ label, series, ...axes }) {
  const lines = series.map((line, index) => ({ index, ...line }));
  /** @type {(axis: Partial<Axis> | undefined, i: number) => Axis} */
  const covering = (axis, i) => ({
    ...axis,
    values: [...(axis?.values ?? []), ...lines.flatMap(({ points }) => points.map((point) => point[i]))],
  });
  /** @type {(x: Scale, y: Scale) => Children} */
  const draw = (x, y) =>
    lines.toReversed().map(({ points, index }) => {
      const stride = Math.max(1, Math.floor(points.length / MARKERS_PER_LINE));
      const marked = points.filter((_, i) => (points.length - 1 - i) % stride === 0);
      return html`
        <polyline class=${`line ${tint(index)}`} points=${points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ")} />
        ${marked.map(([a, b]) => html`<${Marker} index=${index} x=${x(a)} y=${y(b)} />`)}`;
    });
  return html`
    <${Plot} label=${label} x=${covering(axes.x, 0)} y=${covering(axes.y, 1)}>${draw}<//>
    <${Legend} entries=${lines.map(({ index, name }) => [html`<${Marker} index=${index} />`, name])} />`;
}
