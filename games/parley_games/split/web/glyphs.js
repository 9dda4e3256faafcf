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

/** @param {{item: string}} props */
export const Glyph = ({ item }) =>
  html`<span class="glyph" aria-hidden="true">${PICTURES.get(item) ?? [...item][0].toUpperCase()}</span>`;
