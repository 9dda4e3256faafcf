/** From values to positions. */

/**
 * The least and the greatest, which always differ.
 * @param {(number | null)[]} values
 * @returns {[number, number]}
 */
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  if (low > high) return [0, 1];
  return low < high ? [low, high] : [low - 0.5, high + 0.5];
}

/**
 * Maps the extent of `values` onto a range.
 * @param {(number | null)[]} values
 * @param {[number, number]} range
 */
export function linear(values, [from, to]) {
  const [low, high] = extent(values);
  return (/** @type {number} */ value) => from + ((value - low) / (high - low)) * (to - from);
}

/**
 * About `count` round numbers that enclose the values.
 * @param {number[]} values
 * @param {number} count
 */
export function niceTicks(values, count, whole = false) {
  const [low, high] = extent(values);
  const rough = Math.max((high - low) / Math.max(count || 0, 2), whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= rough * 0.8) ?? 10);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
}
