/** Whether the page has lost the server. Sockets and requests report here, and the shell says so. */

import { useEffect, useState } from "./ui.js";

/** @type {Set<object>} */
const cutOff = new Set();
const changes = new EventTarget();

/**
 * @param {object} source
 * @param {boolean} isDown
 */
export function reportOutage(source, isDown) {
  if (isDown) cutOff.add(source);
  else cutOff.delete(source);
  changes.dispatchEvent(new Event("change"));
}

export function useOffline() {
  const [offline, setOffline] = useState(false);
  useEffect(() => {
    const update = () => setOffline(cutOff.size > 0);
    update();
    changes.addEventListener("change", update);
    return () => changes.removeEventListener("change", update);
  }, []);
  return offline;
}

/**
 * Milliseconds until the next try. The jitter keeps a lecture hall from returning all at once.
 * @param {number} failures
 */
export const backoff = (failures) => Math.min(250 * 2 ** failures, 5_000) * (0.5 + Math.random() / 2);
