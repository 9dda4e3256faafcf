/** Head to head. A large field is shown whole as a picture, and in figures a block at a time. */

import { Name } from "../../components/badges.js";
import { Select } from "../../components/forms.js";
import { plural, score } from "../../lib/format.js";
import { extent, linear } from "../../lib/scales.js";
import { html, useEffect, useMemo, useRef, useState } from "../../lib/ui.js";

/** @import { HeadToHead } from "../../lib/types.js" */
/** @typedef {{row: number, column: number}} Corner */

const BLOCK = 10;
const INK = [47, 125, 225];

/** @param {{grid: HeadToHead}} props */
export function HeatMap({ grid }) {
  const [chosen, setCorner] = useState({ row: 0, column: 0 });
  const [low, high] = useMemo(() => extent(grid.means.flat()), [grid]);
  const heat = linear([low, high], [0, 1]);
  const size = grid.names.length;
  const corner = Math.max(chosen.row, chosen.column) < size ? chosen : { row: 0, column: 0 };
  const [rows, columns] = [corner.row, corner.column].map((start) =>
    [...grid.names.keys()].slice(start, start + BLOCK),
  );

  /** @type {(row: number, column: number) => unknown} */
  function cell(row, column) {
    const mean = grid.means[row][column];
    if (mean === null) return html`<td />`;
    const met = plural(grid.matches[row][column], "match", "matches");
    return html`
      <td class="met" style=${{ "--heat": heat(mean) }}
        title=${`${grid.names[row]} against ${grid.names[column]}, over ${met}`}>${score(mean, 2)}</td>`;
  }

  return html`
    ${size > BLOCK && html`<${Overview} grid=${grid} heat=${heat} corner=${corner} onChoose=${setCorner} />`}
    <div class="table heat-map">
      <table aria-label="Head to head">
        <thead>
          <tr>
            <td />
            ${columns.map((i) => html`<th scope="col" title=${grid.names[i]} aria-label=${grid.names[i]}>${i + 1}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${rows.map(
            (row) => html`
              <tr>
                <th scope="row"><span class="entrant">${row + 1} <${Name} name=${grid.names[row]} /></span></th>
                ${columns.map((column) => cell(row, column))}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>
    <p class="heat-key hint">${score(low, 2)} <span /> ${score(high, 2)}</p>`;
}

/** @param {{grid: HeadToHead, heat: (mean: number) => number, corner: Corner, onChoose: (corner: Corner) => void}} props */
function Overview({ grid, heat, corner, onChoose }) {
  const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const size = grid.names.length;

  // One ink at varying opacity suits both themes.
  useEffect(() => {
    const image = new ImageData(size, size);
    grid.means.flat().forEach((mean, cell) => {
      if (mean !== null) image.data.set([...INK, 20 + 235 * heat(mean)], cell * 4);
    });
    canvas.current?.getContext("2d")?.putImageData(image, 0, 0);
  }, [grid]);

  /** @param {MouseEvent & {currentTarget: HTMLElement}} event */
  function pick({ offsetX, offsetY, currentTarget }) {
    /** @param {number} offset */
    const start = (offset) => BLOCK * Math.floor(((offset / currentTarget.clientWidth) * size) / BLOCK);
    onChoose({ row: start(offsetY), column: start(offsetX) });
  }
  const blocks = Array.from({ length: Math.ceil(size / BLOCK) }, (_, i) => i * BLOCK).map((start) => [
    String(start),
    `Places ${start + 1}–${Math.min(start + BLOCK, size)}`,
  ]);
  /** @type {(label: string, side: keyof Corner) => unknown} */
  const select = (label, side) => html`
    <${Select} label=${label} options=${blocks} value=${String(corner[side])}
      onChange=${(/** @type {string} */ start) => onChoose({ ...corner, [side]: Number(start) })} />`;
  const style = { "--row": corner.row / size, "--column": corner.column / size, "--block": BLOCK / size };
  return html`
    <div class="heat-overview">
      <div class="heat-picture" style=${style}>
        <canvas ref=${canvas} width=${size} height=${size} role="img" aria-label="The whole field" onClick=${pick} />
      </div>
      <div class="stack">${select("Rows", "row")}${select("Columns", "column")}</div>
    </div>`;
}
