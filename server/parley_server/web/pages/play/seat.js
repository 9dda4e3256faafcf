/** A person's connection to `/play`. It speaks the same messages as a bot. */

import { ApiError } from "../../lib/api.js";
import { Socket } from "../../lib/socket.js";
import { useEffect, useRef, useState } from "../../lib/ui.js";

/**
 * @typedef {{match: string, turn: number, game: string, seat: string, time_ms: number, view: unknown}} Turn
 *
 * @typedef {object} Sitting All that it takes to return to a match after a reload.
 * @property {{game: string, against: string, seat: string}} wish
 * @property {string} name
 * @property {string} token
 * @property {string} [tournament]
 * @property {Turn} [turn] The latest, owed or not.
 */

const PROTOCOL = 1;
const MOVE_SECONDS = 600;

/**
 * A name belongs to its first token for good, so a person plays as a guest and takes nobody's.
 * @param {Sitting["wish"]} wish
 * @returns {Sitting}
 */
export const newSitting = (wish) => ({ wish, name: `guest-${randomHex(3)}`, token: randomHex(16) });

/** @param {number} bytes */
const randomHex = (bytes) =>
  [...crypto.getRandomValues(new Uint8Array(bytes))]
    .map((byte) => byte.toString(16).padStart(2, "0"))
    .join("");

/**
 * @param {Sitting} sitting
 * @param {(sitting: Sitting) => void} save
 */
export function useSeat(sitting, save) {
  const [owed, setOwed] = useState(/** @type {Turn | null} */ (null));
  const [error, setError] = useState(/** @type {ApiError | null} */ (null));
  const socket = useRef(/** @type {Socket | null} */ (null));

  useEffect(() => {
    let current = sitting;
    /** @param {Partial<Sitting>} change */
    const update = (change) => {
      current = { ...current, ...change };
      save(current);
    };
    /** @param {any} message */
    function receive(message) {
      if (message.type === "welcome") {
        setError(null);
        if (!current.tournament)
          link.send({ type: "practice", ...current.wish, matches: 1, move_seconds: MOVE_SECONDS });
      } else if (message.type === "joined") update({ tournament: message.tournament });
      else if (message.type === "turn" && message.match.startsWith(`${current.tournament}.`)) {
        update({ turn: message });
        setOwed(message);
      } else if (message.type === "result") setOwed(null);
      else if (message.type === "error" && message.code !== "stale_turn") {
        setError(new ApiError(message.code, message.message));
        if (["replaced", "unauthorized"].includes(message.code)) {
          setOwed(null);
          link.close();
        }
      }
    }
    const link = new Socket("/play", {
      onOpen: () =>
        link.send({ type: "hello", protocol: PROTOCOL, name: current.name, token: current.token }),
      onMessages: (messages) => messages.forEach(receive),
    });
    socket.current = link;
    return () => link.close();
  }, [sitting.token]);

  /**
   * Says whether it was sent. If it is lost on the way, the referee asks again.
   * @param {unknown} move
   */
  function play(move) {
    if (!owed || !socket.current?.send({ type: "move", match: owed.match, turn: owed.turn, move }))
      return false;
    setOwed(null);
    setError(null);
    return true;
  }

  return { owed, error, play };
}
