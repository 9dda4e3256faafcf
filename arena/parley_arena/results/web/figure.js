/** A figure that can be saved, and a table of figures. */

import { Button } from "/static/components/forms.js";
import { Card } from "/static/components/layout.js";
import { Table } from "/static/components/table.js";
import { save } from "/static/lib/download.js";
import { html, useRef } from "/static/lib/ui.js";
import { svgOf } from "./svg.js";

/** @import { Children } from "/static/lib/ui.js" */

const PAGE_SIZE = 16;

/** @param {{title: string, name: string, target: {current: Element | null}}} props */
export const SaveFigure = ({ title, name, target }) => html`
  <${Button} kind="quiet" icon="download" aria-label=${`Download as SVG: ${title}`}
    onClick=${() => target.current && save(svgOf(target.current), `${name} ${title}.svg`.toLowerCase().replaceAll(" ", "-"))}>SVG<//>`;

/** @param {{title: string, of: string, hint?: string, footnote?: string, children: Children}} props */
export function Figure({ title, of, hint, footnote, children }) {
  const drawing = useRef(null);
  return html`
    <${Card} title=${title} hint=${hint} actions=${html`<${SaveFigure} title=${title} name=${of} target=${drawing} />`}>
      <div class="drawing" ref=${drawing}>${children}</div>
      ${footnote && html`<p class="hint">${footnote}</p>`}
    <//>`;
}

/** @param {{label: string, cells: import("./types.js").Cells, names?: number}} props The first `names` columns are text. */
export function FigureTable({ label, cells: [headings, ...rows], names = 1 }) {
  const columns = headings.map((heading, i) => ({
    heading,
    numeric: i >= names,
    cell: (/** @type {string[]} */ row) =>
      i < names ? html`<bdi>${row[i]}</bdi>` : row[i].replace(/(^| )-/g, "$1−"),
  }));
  return html`<${Table} label=${label} columns=${columns} rows=${rows} pageSize=${PAGE_SIZE} rowKey=${JSON.stringify} />`;
}
