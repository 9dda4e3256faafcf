/** The table: a seat at each end, and the items on the side that the standing offer gives them to. */

import { classes, EndingBadge, html, number, plural, Seat, tint } from "/static/kit.js";
import { Face } from "./glyphs.js";
import { inWords, noun, roundOf, SEATS, standingOffer, wanted, whoGetsWhat, worth } from "./rules.js";

/** @import { Division, KnownValues, SplitMatch } from "./rules.js" */

const MOST_TOKENS = 16;
const ROOMY_ITEMS = 4;

/** @param {{match: SplitMatch, values: KnownValues}} props */
export function Board({ match, values }) {
  const { pool } = match.setup;
  const offer = standingOffer(match);
  const division = offer?.division;
  const items = Object.keys(pool);
  const described = division ? whoGetsWhat(division) : `On the table: ${inWords(pool)}`;
  const fellThrough = match.ending !== null && match.ending !== "deal";

  /** @param {import("./rules.js").Seat} seat */
  function total(seat) {
    const known = values[seat];
    if (!known || !division || fellThrough) return html`<p />`;
    return html`
      <p class=${tint(SEATS.indexOf(seat))}>
        <b>${number(worth(known, division[seat]))}</b> of ${plural(worth(known, wanted(known, pool)), "point")}
      </p>`;
  }

  return html`
    <div class=${classes("board", items.length > ROOMY_ITEMS && "crowded", match.ending && `ended-${match.ending}`)}>
      <div class="board-ends">${SEATS.map((seat) => html`<${Seat} match=${match} seat=${seat} />`)}</div>
      <div class="board-top" role="img" aria-label=${described}>
        ${items.map(
          (item) =>
            html`<${ItemRow} key=${item} item=${item} count=${pool[item]} division=${division} values=${values} />`,
        )}
      </div>
      <div class="board-foot">
        ${total("A")}
        <p class="board-state">
          <span>${stage(match)}</span>
          ${match.ending ? html`<${EndingBadge} ending=${match.ending} />` : html`<b>${offer ? `${offer.proposer}’s offer` : "No offer yet"}</b>`}
        </p>
        ${total("B")}
      </div>
      ${fellThrough && offer && html`<p class="board-note hint">The table shows the last offer. Nobody scores from it.</p>`}
    </div>`;
}

/** @param {SplitMatch} match */
function stage({ setup: { rounds, rules }, history, ending, scenario }) {
  const round = Math.min(roundOf(ending ? Math.max(0, history.length - 1) : history.length), rounds);
  if (!rules.end_chance || rules.end_from_round >= rounds) return `Round ${round} of ${rounds}`;
  if (ending && scenario?.last_round)
    return `Round ${round}; the secret deadline was round ${scenario.last_round}`;
  return `Round ${round}; the secret deadline is from round ${rules.end_from_round} to ${rounds}`;
}

/** @param {{item: string, count: number, division?: Division, values: KnownValues}} props */
function ItemRow({ item, count, division, values }) {
  const tokens = Math.min(count, MOST_TOKENS);
  const ofA = division && tokensFor(division.A[item], count, tokens);
  const heaps =
    ofA === undefined
      ? [{ side: "", size: tokens }]
      : [
          { side: "to-a tint-0", size: ofA },
          { side: "to-b tint-1", size: tokens - ofA },
        ];
  const [left, right] = SEATS.map((seat, index) => {
    const share = division?.[seat][item];
    const value = values[seat]?.[item];
    return html`
      <p class=${classes("share", tint(index), !share && "none")}>
        ${share !== undefined && html`<b>${number(share)}</b>`}
        <span>${noun(item, share ?? 0)}</span>
        ${value !== undefined && html`<small>${number(value)} each</small>`}
      </p>`;
  });
  return html`
    <div class="item-row">
      ${left}
      <div class="track">
        ${heaps.flatMap(({ side, size }) =>
          Array.from(
            { length: size },
            (_, place) => html`
              <span class=${`token ${side}`} style=${{ "--place": place, "--last": size - 1 }}>
                <${Face} item=${item} />
              </span>`,
          ),
        )}
      </div>
      ${right}
    </div>`;
}

/**
 * A large count is drawn in proportion, but a side that gets anything gets a token.
 * @type {(share: number, count: number, tokens: number) => number}
 */
const tokensFor = (share, count, tokens) =>
  Math.min(
    Math.max(Math.round((share / count) * tokens), share > 0 ? 1 : 0),
    tokens - (share < count ? 1 : 0),
  );
