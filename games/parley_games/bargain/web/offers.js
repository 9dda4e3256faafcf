/** The latest offers as a table: a row for each issue, and a column for each offer. */

import { classes, EndingBadge, html, number, SeatMark, Seats, tint } from "/static/kit.js";
import { figure, latestOffers, roleOf, roundOf, SEATS, worth } from "./rules.js";

/** @import { BargainMatch, KnownPoints } from "./rules.js" */

// The style sheet hides the older ones where there is no room.
const MOST_OFFERS = 6;

/** @param {{match: BargainMatch, points: KnownPoints}} props */
export function Offers({ match, points }) {
  const { setup, history, ending } = match;
  const offers = latestOffers(history, MOST_OFFERS);
  const round = roundOf(Math.max(history.length - (ending ? 1 : 0), 0));
  const fate = ending === null ? "on the table" : ending === "deal" ? "agreed" : "not taken";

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
                <small>${index === offers.length - 1 ? fate : `round ${number(roundOf(turn))}`}</small>`,
              "th",
            )}
            ${offers.length === 0 && html`<th scope="col">No offer yet</th>`}
          </tr>
        </thead>
        <tbody>
          ${Object.entries(setup.issues).map(
            ([issue, options]) => html`
              <tr>
                <th scope="row"><bdi>${issue}</bdi></th>
                ${cells(({ deal }, index) => html`<bdi class=${classes(isNew(issue, index) && "changed")}>${deal[issue]}</bdi>`)}
                ${offers.length === 0 && html`<td class="muted">${number(options.length)} options</td>`}
              </tr>`,
          )}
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
    </div>`;
}
