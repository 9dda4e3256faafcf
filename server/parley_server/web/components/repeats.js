/** Folding the stretches of a two-party match in which both sides only repeat themselves. */

import { plural } from "../lib/format.js";
import { html } from "../lib/ui.js";

/** @typedef {{turn: number, repeats: number}} Row A move, or else so many `repeats` from that turn on. */

const FEWEST_FOLDED = 6;

/**
 * A lost turn and the latest move are always shown.
 * @param {import("../lib/types.js").Match} match
 * @returns {Row[]}
 */
export function foldRepeats({ history, turns }) {
  const said = history.map((entry) => JSON.stringify(entry));
  /** @param {number} turn */
  const isRepeat = (turn) => turn < said.length - 1 && said[turn] === said[turn - 2] && !turns[turn]?.fault;
  const rows = [];
  for (let turn = 0; turn < said.length; ) {
    let length = 0;
    while (isRepeat(turn + length)) length += 1;
    const repeats = length < FEWEST_FOLDED ? 0 : length;
    rows.push({ turn, repeats });
    turn += repeats || 1;
  }
  return rows;
}

/** @param {{repeats: number}} props */
export const Repeats = ({ repeats }) =>
  html`<li class="hint">Both sides repeat themselves for ${plural(repeats, "move")}.</li>`;
