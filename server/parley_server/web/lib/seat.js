/**
 * A person's seat. It signs in and moves over `/play`, as a bot does. What it shows comes from one reply,
 * which holds the match, the person's view and the number of their turn, so the three always agree.
 */

import { ApiError, withQuery } from "./api.js";
import { useTimeout } from "./hooks.js";
import { tournamentPage } from "./links.js";
import { useResource } from "./requests.js";
import { Socket } from "./socket.js";
import { useEffect, useMemo, useRef, useState } from "./ui.js";

/** @import { MySeat, Person } from "./lessons.js" */
/** @typedef {ReturnType<typeof useSeat>} SeatState */

const PROTOCOL = 1;
const POLL_MS = 2_000;
const POLL_AFTER_MOVE_MS = 250;
const MOVE_LOST_MS = 6_000;
/** Longer than a double click, and too short to read an offer in. */
const READING_MS = 600;

/**
 * @param {Person} person
 * @param {object} options
 * @param {string | undefined} options.tournament
 * @param {object | null} options.request What to send on signing in, such as a `join`.
 * @param {(tournament: string) => void} [options.onJoined]
 * @param {unknown} [options.version] The seat is read again whenever this changes.
 */
export function useSeat(person, options) {
  const [name, setName] = useState("");
  const [news, setNews] = useState(0);
  const [answered, setAnswered] = useState("");
  const [isOver, setOver] = useState(false);
  const [error, setError] = useState(/** @type {ApiError | null} */ (null));
  // What went wrong with a move belongs to its match, and is not shown in the next.
  const [mishap, setMishap] = useState(/** @type {{match: string, error: ApiError} | null} */ (null));
  const socket = useRef(/** @type {Socket | null} */ (null));
  const lastMove = useRef(/** @type {object | null} */ (null));
  const latest = useRef(options);
  latest.current = options;

  useEffect(() => {
    /** @param {any} message */
    function receive(message) {
      const { tournament, request, onJoined } = latest.current;
      setNews((count) => count + 1);
      if (message.type === "welcome") {
        setName(message.name);
        setError(null);
        if (request) link.send(request);
        // It may have gone into a dead connection, and a move that is sent twice is played once.
        if (lastMove.current) link.send(lastMove.current);
      } else if (message.type === "joined") onJoined?.(message.tournament);
      else if (message.type === "finished" && message.tournament === tournament) setOver(true);
      else if (message.type === "turn" && message.match.startsWith(`${tournament}.`)) {
        setOver(false);
        // The referee asks again after a move that was refused, or lost on the way.
        setAnswered((turn) => (turn === `${message.match} ${message.turn}` ? "" : turn));
      } else if (message.type === "error" && message.code !== "stale_turn") {
        lastMove.current = null;
        const error = new ApiError(message.code, message.message);
        if (message.match) setMishap({ match: message.match, error });
        else setError(error);
        if (["replaced", "unauthorized"].includes(message.code)) link.close();
      }
    }
    const link = new Socket("/play", {
      onOpen: () => link.send({ type: "hello", protocol: PROTOCOL, ...person, max_matches: 1 }),
      onMessages: (messages) => messages.forEach(receive),
    });
    socket.current = link;
    return () => link.close();
  }, [person.name, person.token]);

  const shownTurn = useRef("");
  const isSending = answered !== "" && answered === shownTurn.current;
  const path = name && options.tournament && `/api${tournamentPage(options.tournament)}/me/seat`;
  /** @type {import("./requests.js").Resource<MySeat>} */
  const resource = useResource(path ? withQuery(path, { name }) : null, {
    token: person.token,
    version: `${news} ${options.version}`,
    everyMs: isOver ? undefined : isSending ? POLL_AFTER_MOVE_MS : POLL_MS,
  });
  const playing = useMemo(() => {
    const read = resource.data?.playing;
    return read && { ...read, match: { ...read.match, received_at: performance.now() } };
  }, [resource.data]);

  const turn = playing && playing.turn !== null ? `${playing.match.id} ${playing.turn}` : "";
  shownTurn.current = turn;
  useTimeout(() => socket.current?.reconnect(), turn && turn === answered ? MOVE_LOST_MS : null, turn);

  // A click that was meant for the last turn must not answer this one.
  const [read, setRead] = useState("");
  useTimeout(() => setRead(turn), turn ? READING_MS : null, turn);
  const isClockRunning = playing?.match.waiting[playing.seat] != null;
  const isTurn = turn !== "" && turn !== answered && isClockRunning;
  const isOwed = isTurn && turn === read;

  /**
   * Answers the turn that is on the screen, and says whether the move was sent.
   * @param {unknown} move
   */
  function play(move) {
    if (!isOwed || !playing) return false;
    const message = { type: "move", match: playing.match.id, turn: playing.turn, move };
    if (!socket.current?.send(message)) {
      const error = new ApiError("offline", "your move was not sent; make it again once you are back online");
      setMishap({ match: playing.match.id, error });
      return false;
    }
    lastMove.current = message;
    setAnswered(turn);
    setError(null);
    setMishap(null);
    return true;
  }

  const isGone = resource.error instanceof ApiError && resource.error.code === "not_found";
  const { sitting_out: sitsOut = false, lost_partner: lostPartner = false } = resource.data ?? {};
  return {
    name,
    playing,
    sitsOut,
    lostPartner,
    partnerIsAway: Boolean(resource.data?.partner_is_away),
    mayLeave: Boolean(resource.data?.may_leave),
    isTurn,
    isOwed,
    play,
    moveError: mishap && mishap.match === playing?.match.id ? mishap.error : null,
    error: error ?? (isGone ? resource.error : null),
  };
}
