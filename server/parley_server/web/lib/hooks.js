/** State that lives outside a component: in the address, in storage, or in the passing of time. */

import { useEffect, useLayoutEffect, useRef, useState } from "./ui.js";

/** Safari refuses more than a few changes of address a second, which a dragged slider would make. */
const ADDRESS_MS = 150;
const STORED = "parley.v1.";

/** @param {string | null | undefined} title */
export function useTitle(title) {
  useEffect(() => {
    document.title = title ? `${title} · Parley` : "Parley";
  }, [title]);
}

/**
 * A value in the address's query, so that the link can be shared. Empty means absent.
 * @param {string} name
 * @returns {[string, (value: string) => void]}
 */
export function useQuery(name) {
  const [value, setValue] = useState(() => new URLSearchParams(location.search).get(name) ?? "");
  const written = useThrottled(value, ADDRESS_MS);
  useLayoutEffect(() => {
    const url = new URL(location.href);
    if (written) url.searchParams.set(name, written);
    else url.searchParams.delete(name);
    if (url.href !== location.href) history.replaceState(history.state, "", url);
  }, [name, written]);
  return [value, setValue];
}

/**
 * A value that outlives a reload. Where storage is blocked, it lasts as long as the page.
 * @template T
 * @param {string} name
 * @param {T} initial
 * @param {"localStorage" | "sessionStorage"} [storage]
 * @returns {[T, (value: T) => void]}
 */
export function useStored(name, initial, storage = "localStorage") {
  const key = STORED + name;
  const [value, setValue] = useState(() => {
    try {
      return JSON.parse(window[storage].getItem(key) ?? "null") ?? initial;
    } catch {
      return initial;
    }
  });
  /** @param {T} next */
  function store(next) {
    setValue(next);
    try {
      window[storage].setItem(key, JSON.stringify(next));
    } catch {}
  }
  return [value, store];
}

/**
 * The host's token if this tab has it, or else that of a student who took a seat in this tournament.
 * @param {string} tournament
 * @returns {string | undefined}
 */
export function storedToken(tournament) {
  try {
    const seats = Object.keys(localStorage).filter((key) => key.startsWith(`${STORED}join.${tournament}.`));
    const person = JSON.parse(localStorage.getItem(seats.sort().at(-1) ?? "") ?? "null");
    return JSON.parse(sessionStorage.getItem(`${STORED}host.token`) ?? "null") || person?.token;
  } catch {}
}

/**
 * Removes what this tab has stored under names that start so.
 * @param {string} start
 */
export function forgetStored(start) {
  try {
    for (const key of Object.keys(sessionStorage)) {
      if (key.startsWith(STORED + start)) sessionStorage.removeItem(key);
    }
  } catch {}
}

/**
 * The value, changing at most once in an interval. The last change always arrives.
 * @template T
 * @param {T} value
 * @param {number} intervalMs
 */
export function useThrottled(value, intervalMs) {
  const [shown, setShown] = useState(value);
  const changedAt = useRef(performance.now());
  useEffect(() => {
    if (value === shown) return;
    const show = () => {
      changedAt.current = performance.now();
      setShown(value);
    };
    const timer = setTimeout(show, changedAt.current + intervalMs - performance.now());
    return () => clearTimeout(timer);
  }, [value, shown, intervalMs]);
  return shown;
}

/**
 * Calls back once after a delay, which starts afresh when `key` changes.
 * @param {() => void} callback
 * @param {number | null} delayMs With null, never.
 * @param {unknown} key
 */
export function useTimeout(callback, delayMs, key) {
  const latest = useRef(callback);
  latest.current = callback;
  useEffect(() => {
    if (delayMs === null) return;
    const timer = setTimeout(() => latest.current(), delayMs);
    return () => clearTimeout(timer);
  }, [delayMs, key]);
}

/** A ref for an element, and that element's size in pixels, so that a chart's type need not be scaled. */
export function useSize() {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    if (!ref.current) return;
    const observer = new ResizeObserver(([{ contentRect }]) => {
      requestAnimationFrame(() => setSize({ width: contentRect.width, height: contentRect.height }));
    });
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return { ref, ...size };
}
