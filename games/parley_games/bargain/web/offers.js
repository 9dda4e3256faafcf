/** The latest offers as a table: a row for each issue, and a column for each offer. */

import { classes, EndingBadge, html, number, SeatMark, Seats, tint } from "/static/kit.js";
import { isRange, span } from "./ranges.js";
import { figure, inWords, latestOffers, roleOf, roundOf, SEATS, worth } from "./rules.js";

/** @import { BargainMatch, Deal, KnownPoints } from "./rules.js" */

// The style sheet hides the older ones where there is no room.
const MOST_OFFERS = 6;
// What the projector has room for: as a table, and as running text at full size.
const MOST_ROWS = 6;
const LONGEST_CELL = 24;
const MOST_CHARACTERS = 320;

/** @param {{match: BargainMatch, points: KnownPoints, compact?: boolean}} props */
export function Offers({ match, points, compact }) {
  const { setup, history, ending } = match;
  const offers = latestOffers(history, MOST_OFFERS);
  const round = roundOf(Math.max(history.length - (ending ? 1 : 0), 0));
  const issues = Object.entries(setup.issues);
  const isTable =
    !compact || (issues.length <= MOST_ROWS && issues.flat(2).every((name) => name.length <= LONGEST_CELL));

  /** @type {(draw: (offer: (typeof offers)[number], index: number) => unknown, tag?: string) => unknown} */
  const cells = (draw, tag = "td") =>
    offers.map(
      (offer, index) => html`
        <${tag} key=${offer.turn} scope=${tag === "th" ? "col" : undefined}
          class=${classes("offered", tint(SEATS.indexOf(offer.seat)))}>${draw(offer, index)}<//>`,
    );
  /** @type {(issue: string, index: number) => boolean} */
  const isNew = (issue, index) => {
    const before = offers.slice(0, index).findLast(({ seat }) => seat === offers[index].seat);
    return before !== undefined && before.deal[issue] !== offers[index].deal[issue];
  };

  return html`
    <div class=${classes("bargain-offers", ending && `ended-${ending}`)}>
      <${Seats} match=${match} />
      <table aria-label="Latest offers">
        <thead>
          <tr>
            <th scope="col">
              Round ${number(round)} of ${number(setup.rounds)} ${ending && html`<${EndingBadge} ending=${ending} />`}
            </th>
            ${cells(
              ({ seat, turn }, index) => html`
                <${SeatMark} seat=${seat} index=${SEATS.indexOf(seat)} /> <bdi>${setup.roles[seat]}</bdi>
                <small>${index === offers.length - 1 ? fate(match) : `round ${number(roundOf(turn))}`}</small>`,
              "th",
            )}
            ${offers.length === 0 && html`<th scope="col">No offer yet</th>`}
          </tr>
        </thead>
        <tbody>
          ${
            isTable &&
            issues.map(
              ([issue, options]) => html`
              <tr>
                <th scope="row"><bdi>${issue}</bdi></th>
                ${cells(({ deal }, index) => html`<bdi class=${classes(isNew(issue, index) && "changed")}>${deal[issue]}</bdi>`)}
                ${offers.length === 0 && html`<td class="muted">${isRange(options) ? span(options) : `${number(options.length)} options`}</td>`}
              </tr>`,
            )
          }
        </tbody>
        <tfoot>
          ${SEATS.map((seat) => {
            const known = points[seat];
            return (
              known &&
              offers.length > 0 &&
              html`
              <tr>
                <th scope="row">Points to <bdi>${roleOf(setup, seat)}</bdi></th>
                ${cells(({ deal }) => figure(worth(known, deal)))}
              </tr>`
            );
          })}
        </tfoot>
      </table>
      ${!isTable && offers.length > 0 && html`<${Terms} deal=${offers[offers.length - 1].deal} />`}
    </div>`;
}

/** @param {BargainMatch} match */
function fate({ ending, history }) {
  if (ending === null) return "on the table";
  if (history.at(-1)?.action !== "accept") return "not taken";
  return ending === "void" ? "agreed, then voided" : "agreed";
}

/**
 * The latest offer as running text, in type small enough for all of it.
 * @param {{deal: Deal}} props
 */
const Terms = ({ deal }) => html`
  <p class="bargain-terms" style=${{ fontSize: `${Math.min(1, Math.sqrt(MOST_CHARACTERS / inWords(deal).length))}rem` }}>
    ${Object.entries(deal).map(([issue, option]) => html`<span><bdi class="muted">${issue}</bdi> <b><bdi>${option}</bdi></b></span>`)}
  </p>`;
