/** Tables, and the buttons that page them. */

import { number } from "../lib/format.js";
import { useRemembered } from "../lib/history.js";
import { classes, html } from "../lib/ui.js";
import { Button } from "./forms.js";

/** @import { Children } from "../lib/ui.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {Children} heading
 * @property {(row: Row) => Children} cell
 * @property {boolean} [numeric]
 * @property {boolean} [minor] Left out where there is little room.
 * @property {string} [class]
 */

/**
 * With `pageSize`, it shows that many rows at a time.
 * @template Row
 * @param {{label: string, columns: Column<Row>[], rows: Row[], rowKey: (row: Row) => string,
 *   pageSize?: number}} props
 */
export function Table({ label, columns, rows, rowKey, pageSize = Math.max(rows.length, 1) }) {
  const [wanted, setPage] = useRemembered(`page of ${label}`, 0);
  const page = Math.max(0, Math.min(wanted, Math.ceil(rows.length / pageSize) - 1));
  const [start, end] = [page * pageSize, Math.min((page + 1) * pageSize, rows.length)];
  const styles = columns.map((each) => classes(each.numeric && "numeric", each.minor && "minor", each.class));
  return html`
    <div class="table">
      <table aria-label=${label}>
        <thead>
          <tr>${columns.map(({ heading }, i) => html`<th scope="col" class=${styles[i]}>${heading}</th>`)}</tr>
        </thead>
        <tbody>
          ${rows.slice(start, end).map(
            (row) => html`
              <tr key=${rowKey(row)}>
                ${columns.map(({ cell }, i) => html`<td class=${styles[i]}>${cell(row)}</td>`)}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>
    <${Pager} label=${label} onPrevious=${page > 0 && (() => setPage(page - 1))}
      onNext=${end < rows.length && (() => setPage(page + 1))}>
      ${number(start + 1)}–${number(end)} of ${number(rows.length)}
    <//>`;
}

/** @param {{label: string, onPrevious: false | (() => void), onNext: false | (() => void), children: Children}} props */
export const Pager = ({ label, onPrevious, onNext, children }) =>
  (onPrevious || onNext) &&
  html`
    <nav class="pager" aria-label=${`${label}: pages`}>
      <span class="hint">${children}</span>
      <${Button} icon="previous" label="Previous page" disabled=${!onPrevious} onClick=${onPrevious} />
      <${Button} icon="next" label="Next page" disabled=${!onNext} onClick=${onNext} />
    </nav>`;
