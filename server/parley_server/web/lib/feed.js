/** `/watch` as state. An event replaces a tournament or a match, or adds to a live match. */

import { ApiError, withQuery } from "./api.js";
import { storedToken } from "./hooks.js";
import { useResource } from "./requests.js";
import { Socket } from "./socket.js";
import { useEffect, useRef, useState } from "./ui.js";

/** @import { Match, Tournament } from "./types.js" */

/**
 * @typedef {object} Feed
 * @property {boolean} ready A snapshot has arrived.
 * @property {Map<string, Tournament>} tournaments
 * @property {Map<string, Match>} matches The followed match and the latest on show, in order of arrival.
 * @property {Error | null} error Why the feed, or the followed match, was refused.
 * @property {boolean} [isLocked] It is of a private lesson, and this browser has no token for it.
 */

const MATCHES_KEPT = 24;

/** @returns {Feed} */
const emptyFeed = () => ({ ready: false, tournaments: new Map(), matches: new Map(), error: null });

/**
 * @param {string | null} [tournament] With none, the lobby's feed.
 * @param {string | null} [followed] A match to hear every change of.
 */
export function useFeed(tournament = null, followed = null) {
  const [feed, setFeed] = useState(emptyFeed);
  const socket = useRef(/** @type {Socket | null} */ (null));
  const match = useRef(followed);
  match.current = followed;

  useEffect(() => {
    setFeed(emptyFeed);
    const opened = new Socket(withQuery("/watch", { tournament, changes: true }), {
      onOpen: () => match.current && opened.send({ type: "follow", match: match.current }),
      onMessages: (events) => setFeed((before) => applyEvents(before, events, match.current)),
    });
    socket.current = opened;
    return () => opened.close();
  }, [tournament]);

  // The feed drops a match once it is over, yet the host can void it or mute it, and the end can reveal its values.
  const owner = followed ? feed.tournaments.get(followed.split(".")[0]) : undefined;
  const visibility = `${owner?.status} ${owner?.muted} ${owner?.voided} ${owner?.is_private}`;
  useEffect(() => {
    if (!followed) return;
    socket.current?.send({ type: "follow", match: followed });
    return () => socket.current?.send({ type: "unfollow", match: followed });
  }, [followed, visibility]);

  return useUnlocked(feed, tournament, followed);
}

/**
 * The feed is for anyone, so a finished lesson's own students and host read the rest with their token.
 * @param {Feed} feed
 * @param {string | null} id
 * @param {string | null} followed
 * @returns {Feed}
 */
function useUnlocked(feed, id, followed) {
  const version = feed.tournaments.get(id ?? "");
  const token = id && version?.is_private ? storedToken(id) : undefined;
  const whole = useResource(token ? `/api/tournaments/${id}` : null, { token, version });
  const match = useResource(token && followed ? `/api/matches/${followed}` : null, { token, version });
  if (!id || !version?.is_private) return feed;
  if (!whole.data?.secret) return { ...feed, error: null, isLocked: !token || Boolean(whole.data) };
  const matches = new Map(feed.matches);
  if (match.data) matches.set(match.data.id, match.data);
  return { ...feed, tournaments: new Map([[id, whole.data]]), matches, error: match.error };
}

/**
 * @param {{match: Match, since?: {history: number, turns: number}}} event
 * @param {Match | undefined} earlier
 * @returns {Match}
 */
function wholeMatch({ match, since }, earlier) {
  if (!since || !earlier) return match;
  return {
    ...match,
    history: earlier.history.slice(0, since.history).concat(match.history),
    turns: earlier.turns.slice(0, since.turns).concat(match.turns),
  };
}

/**
 * @param {Feed} before
 * @param {any[]} events
 * @param {string | null} followed
 * @returns {Feed}
 */
function applyEvents(before, events, followed) {
  const feed = { ...before, tournaments: new Map(before.tournaments), matches: new Map(before.matches) };
  /** @param {Tournament} tournament */
  const keepTournament = (tournament) => feed.tournaments.set(tournament.id, tournament);
  /** @param {Match} match */
  const keepMatch = (match) => feed.matches.set(match.id, { ...match, received_at: performance.now() });

  for (const event of events) {
    if (event.type === "snapshot") {
      const kept = [...feed.matches].filter(([id]) => id === followed);
      Object.assign(feed, emptyFeed(), { ready: true, matches: new Map(kept) });
      event.tournaments.forEach(keepTournament);
      event.matches.forEach(keepMatch);
    } else if (event.type === "tournament") keepTournament(event.tournament);
    else if (event.type === "match") keepMatch(wholeMatch(event, feed.matches.get(event.match.id)));
    else if (event.type === "error") feed.error = new ApiError(event.code, event.message);
  }
  for (const [id, match] of feed.matches) {
    if (feed.matches.size > MATCHES_KEPT && id !== followed && match.ending) feed.matches.delete(id);
  }
  return feed;
}
