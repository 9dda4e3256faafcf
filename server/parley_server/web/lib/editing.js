/** Editing an object or a list through form controls, without changing it in place. */

/**
 * Gives a control the `value` and `onChange` of one field.
 * @template {object} T
 * @param {T} object
 * @param {(object: T) => void} onChange
 */
export const binder = (object, onChange) => (/** @type {keyof T} */ key) => ({
  value: object[key],
  onChange: (/** @type {unknown} */ value) => onChange({ ...object, [key]: value }),
});

/**
 * The props with which an editor changes or removes each item of a list.
 * @template T
 * @param {T[]} list
 * @param {(list: T[]) => void} onChange
 */
export const editable = (list, onChange) =>
  list.map((value, index) => ({
    value,
    index,
    onChange: (/** @type {T} */ item) => onChange(list.with(index, item)),
    onRemove: () => onChange(list.toSpliced(index, 1)),
  }));

/**
 * @template T
 * @typedef {{value: T, onChange: (value: T) => void}} Editor
 */
/**
 * @template T
 * @typedef {Editor<T> & {index: number, onRemove?: () => void}} ItemEditor
 */

/** @param {string} text */
export const numberOrNull = (text) => (text.trim() === "" ? null : Number(text));

/** @param {string} text Items between commas, or on lines of their own. */
export const itemsOf = (text, separator = /[,\n]/) =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

/** Unicode does not split these letters into a plain one and an accent. */
const PLAIN = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ı: "i",
  ħ: "h",
  ς: "σ",
  "’": "'",
};

/** @param {string} text Without case or accents, so that "zoe" finds Zoë and "lukasz" finds Łukasz. */
export const folded = (text) =>
  [...text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase()]
    .map((letter) => PLAIN[/** @type {keyof typeof PLAIN} */ (letter)] ?? letter)
    .join("");
