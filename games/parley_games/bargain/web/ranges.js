/** Options that are evenly spaced numbers, which are shown as a range. ../wording.py does so for text. */

import { Button, html, Input } from "/static/kit.js";
import { inPoints } from "./rules.js";

const SHORTEST_RANGE = 9;
const NUMBERED = /^([^\d-]*)(-?\d+(?:,\d{3})*(?:\.(?!\d{3}(?!\d))\d+)?)(\D*)$/;

/**
 * NaN unless both are numbers with the same words round them.
 * @type {(option: string, following: string) => number}
 */
function step(option, following) {
  const [one, other] = [option, following].map((each) => NUMBERED.exec(each));
  if (!one || !other || one[1] !== other[1] || one[3] !== other[3]) return Number.NaN;
  return Number(other[2].replaceAll(",", "")) - Number(one[2].replaceAll(",", ""));
}

/** @type {(one: number, other: number) => boolean} */
const isClose = (one, other) => Math.abs(one - other) <= 1e-9 * Math.max(1, Math.abs(one));

/**
 * All the options in order: in long stretches over which they and `points` step evenly, or singly.
 * @type {(options: string[], ...points: Record<string, number>[]) => string[][]}
 */
export function ranges(options, ...points) {
  /** @param {number} at */
  const steps = (at) => [
    step(options[at - 1], options[at]) || Number.NaN,
    ...points.map((own) => own[options[at]] - own[options[at - 1]]),
  ];
  const stretches = [];
  for (let start = 0, end = 1; start < options.length; start = end++) {
    while (end < options.length && steps(end).every((each, index) => isClose(each, steps(start + 1)[index])))
      end++;
    if (end - start < SHORTEST_RANGE) end = start + 1;
    stretches.push(options.slice(start, end));
  }
  return stretches;
}

/** @param {string[]} stretch One of `ranges`. */
export function span(stretch) {
  if (stretch.length === 1) return stretch[0];
  const size = Math.abs(step(stretch[0], stretch[1])).toLocaleString("en", { maximumSignificantDigits: 9 });
  return `${stretch[0]} to ${stretch[stretch.length - 1]} in steps of ${size}`;
}

/** @param {string[]} options */
export const isRange = (options) => options.length > 1 && ranges(options).length === 1;

/** @param {{view: import("./rules.js").View, issue: string, value: string, onChange: (option: string) => void}} props */
export function Slider({ view, issue, value, onChange }) {
  const [options, theirs] = [view.issues[issue], view.offer?.[issue]];
  const at = options.indexOf(value);
  const chosen = `${value} (${inPoints(view.points[issue][value])})`;
  /** @type {(by: number, sign: string) => unknown} */
  const nudge = (by, sign) => html`
    <${Button} aria-label=${`${issue}: ${options[at + by] ?? value}`} onClick=${() => onChange(options[at + by] ?? value)}>${sign}<//>`;
  return html`
    <div class="bargain-slider">
      <${Input} type="range" label=${issue} min="0" max=${options.length - 1} value=${at} aria-valuetext=${chosen}
        hint=${`From ${span(options)}.${theirs ? ` Their offer is ${theirs}.` : ""}`}
        onChange=${(/** @type {string} */ index) => onChange(options[Number(index)])} />
      <div class="row">${nudge(-1, "‹")}<b><bdi>${chosen}</bdi></b>${nudge(1, "›")}</div>
    </div>`;
}
