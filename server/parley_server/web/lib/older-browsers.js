/** The few methods that the pages use and that iOS 15.4 or Chrome 105 lacks. `main.js` loads this first. */

/** @type {(owner: object, name: string, value: Function) => unknown} */
const supply = (owner, name, value) =>
  name in owner || Object.defineProperty(owner, name, { value, writable: true, configurable: true });

/** @type {(this: unknown[], compare?: (a: unknown, b: unknown) => number) => unknown[]} */
function toSorted(compare) {
  return [...this].sort(compare);
}

/** @type {(this: unknown[]) => unknown[]} */
function toReversed() {
  return [...this].reverse();
}

/** @type {(this: unknown[], index: number, value: unknown) => unknown[]} */
function withItem(index, value) {
  return Object.assign([...this], { [index < 0 ? this.length + index : index]: value });
}

/** @type {(this: unknown[], ...splice: [number, number, ...unknown[]]) => unknown[]} */
function toSpliced(...splice) {
  const copy = [...this];
  copy.splice(...splice);
  return copy;
}

/** @type {(items: Iterable<unknown>, keyOf: (item: unknown) => unknown) => Map<unknown, unknown[]>} */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}

/** @param {number} ms */
function timeout(ms) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), ms);
  return controller.signal;
}

supply(Array.prototype, "toSorted", toSorted);
supply(Array.prototype, "toReversed", toReversed);
supply(Array.prototype, "with", withItem);
supply(Array.prototype, "toSpliced", toSpliced);
supply(Map, "groupBy", groupBy);
supply(AbortSignal, "timeout", timeout);
