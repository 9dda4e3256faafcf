/** A case as a table whose every cell can be changed. The server reads it as it would a point sheet. */

import { Button, TextArea } from "../../components/forms.js";
import { html } from "../../lib/ui.js";

/** @typedef {string[][]} Rows The headings, a row for each option, and then No deal, Discount and Brief. */

/** The columns of points. */
const ROLES = [2, 3];

/** @type {Rows} */
export const BLANK = [
  ["Issue", "Option", "Side A", "Side B"],
  ["", "", "", ""],
  ["", "", "", ""],
  ["No deal", "", "0", "0"],
  ["Discount", "", "1", "1"],
  ["Brief", "", "", ""],
];

/** @type {Rows} */
export const TEMPLATE = [
  ["Issue", "Option", "Buyer", "Seller"],
  ["Price", "Low", "30", "0"],
  ["Price", "Middle", "15", "15"],
  ["Price", "High", "0", "30"],
  ["Delivery", "Included", "10", "0"],
  ["Delivery", "Collect it", "0", "5"],
  ["No deal", "", "12", "8"],
  ["Discount", "", "1", "1"],
  ["Brief", "", "What only the buyer is told.", "What only the seller is told."],
];

/** @param {{rows: Rows, onChange: (rows: Rows) => void}} props */
export function CaseTable({ rows, onChange }) {
  const [firstSetting, briefs] = [rows.length - 3, rows.length - 1];
  /** @type {(at: number, removed: number, ...added: Rows) => void} */
  const splice = (at, removed, ...added) =>
    onChange([...rows.slice(0, at), ...added, ...rows.slice(at + removed)]);
  /** @type {(at: number, column: number, value: string) => void} */
  const change = (at, column, value) =>
    splice(
      at,
      1,
      rows[at].map((text, each) => (each === column ? value : text)),
    );
  /** @type {(at: number, column: number, label: string) => unknown} */
  const cell = (at, column, label) => html`
    <td>
      <input aria-label=${label} value=${rows[at][column]}
        onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ event) => change(at, column, event.currentTarget.value)} />
    </td>`;
  /** @type {(at: number, what: string) => unknown} */
  const forEachRole = (at, what) => ROLES.map((column) => cell(at, column, `${what} of ${rows[0][column]}`));

  /** @param {number} at */
  const option = (at) => html`
    ${cell(at, 0, `Issue, line ${at + 1}`)}${cell(at, 1, `Option, line ${at + 1}`)}
    ${forEachRole(at, `Line ${at + 1}, points`)}
    <td class="tools">
      <${Button} kind="quiet" icon="plus" label=${`Add an option below line ${at + 1}`}
        onClick=${() => splice(at + 1, 0, [rows[at][0], "", "", ""])} />
      <${Button} kind="quiet" icon="cross" label=${`Remove line ${at + 1}`} onClick=${() => splice(at, 1)} />
    </td>`;
  /** @param {number} at */
  const setting = (at) => html`
    <th scope="row" colspan="2">${rows[at][0]}</th>
    ${forEachRole(at, rows[at][0])}`;
  const headings = html`
    <th scope="col">Issue</th><th scope="col">Option</th>${cell(0, 2, "First role")}${cell(0, 3, "Second role")}`;

  return html`
    <div class="table case-table" onKeyDown=${keepFormUnsent}>
      <table aria-label="The case">
        <tbody>
          ${rows.slice(0, briefs).map(
            (_, at) => html`
              <tr>
                <td class="muted">${at + 1}</td>
                ${at === 0 ? headings : at < firstSetting ? option(at) : setting(at)}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>
    <div>
      <${Button} icon="plus" onClick=${() => splice(firstSetting, 0, BLANK[1], BLANK[1])}>Add an issue<//>
    </div>
    <p class="hint">
      An empty issue is the one above it. No deal is what a side gets without an agreement. A discount is the
      share of the points that is left at the deadline.
    </p>
    ${ROLES.map(
      (column) => html`
        <${TextArea} label=${`Brief of ${rows[0][column]}`} value=${rows[briefs][column]}
          onChange=${(/** @type {string} */ text) => change(briefs, column, text)} />`,
    )}`;
}

/** People press Enter after a cell, as in a spreadsheet. @param {KeyboardEvent} event */
function keepFormUnsent(event) {
  if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
}
