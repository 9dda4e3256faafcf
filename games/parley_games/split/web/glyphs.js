/** A picture for an item. A new one must go into `vendor/pictures.woff2` too. */

import { html } from "/static/kit.js";

const PICTURES = new Map(
  Object.entries({
    armchair: "🪑",
    balls: "🏀",
    bicycle: "🚲",
    books: "📚",
    camera: "📷",
    desk: "🗄️",
    guitar: "🎸",
    hats: "👒",
    kettle: "🫖",
    lamp: "💡",
    piano: "🎹",
    rug: "🧶",
    tent: "⛺",
  }),
);

/** @param {string} item */
export const hasPicture = (item) => PICTURES.has(item);

/**
 * For beside the item's name, so an item with no picture gets nothing.
 * @param {{item: string}} props
 */
export const Glyph = ({ item }) =>
  hasPicture(item) && html`<span class="glyph" aria-hidden="true">${PICTURES.get(item)}</span>`;

/**
 * What a token shows: the picture, or else the name's first two letters. Its row has the whole name.
 * @param {{item: string}} props
 */
export const Face = ({ item }) =>
  hasPicture(item) ? Glyph({ item }) : html`<span class="letters">${[...item].slice(0, 2).join("")}</span>`;
