/** What Back returns to. A page with a socket is loaded afresh, and its content comes too late for the browser's own memory. */

import { useState } from "./ui.js";

const RESTORING_MS = 5_000;

/** @type {(name: string, value: unknown) => void} */
const keep = (name, value) => history.replaceState({ ...history.state, [name]: value }, "");

/**
 * A value that belongs to this entry in the tab's history.
 * @template T
 * @param {string} name
 * @param {T} initial
 * @returns {[T, (value: T) => void]}
 */
export function useRemembered(name, initial) {
  const [value, setValue] = useState(history.state?.[name] ?? initial);
  /** @param {T} next */
  function remember(next) {
    setValue(next);
    keep(name, next);
  }
  return [value, remember];
}

/** After Back or a reload, goes to where a link was last followed from, as the page grows to that height. */
export function restoreScrolling() {
  const top = history.state?.scrolled;
  addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a[href]")) keep("scrolled", scrollY);
  });
  if (!top) return;
  keep("scrolled", 0);
  const growth = new ResizeObserver(() => scrollTo({ top }));
  growth.observe(document.body);
  const stop = () => growth.disconnect();
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, stop, { once: true });
  setTimeout(stop, RESTORING_MS);
}
