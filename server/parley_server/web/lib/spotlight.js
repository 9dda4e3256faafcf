/** Showing one match after another at a pace that people can follow, however fast the bots play. */

import { withQuery } from "./api.js";
import { useFeed } from "./feed.js";
import { useTimeout } from "./hooks.js";
import { tournamentPage } from "./links.js";
import { matchAt, readingTime } from "./replay.js";
import { useResource } from "./requests.js";
import { rulings } from "./statistics.js";
import { useEffect, useState } from "./ui.js";

/** @import { Match } from "./types.js" */
/** @typedef {ReturnType<typeof useSpotlight>} Spotlight */

const REVEAL_MS = 6_000;
const STALLED_MS = 20_000;
const RERUNS = 30;

/**
 * A feed, and the match in its spotlight. That match's values are held back until its last move is shown.
 * @param {string | null} tournament With none, the lobby's feed.
 */
export function useSpotlight(tournament) {
  const [cue, setCue] = useState(/** @type {{match: Match, step: number, seen: string[]} | null} */ (null));
  const [paused, setPaused] = useState(false);
  const feed = useFeed(tournament, cue?.match.id);
  const reruns = useReruns(feed);

  const match = cue && (feed.matches.get(cue.match.id) ?? cue.match);
  const candidates = [...[...feed.matches.values()].reverse(), ...reruns].filter(isWorthShowing);
  const upNext = leastRecentlySeen(candidates, cue?.seen ?? []);

  function next() {
    if (!upNext) return;
    const seen = [...(cue?.seen ?? []).slice(-2 * RERUNS), upNext.id];
    setCue({ match: upNext, step: 0, seen });
  }
  useEffect(() => {
    if (!cue) next();
  });

  const isBehind = Boolean(cue && match && cue.step < match.history.length);
  const shown = cue && match && (isBehind ? { ...matchAt(match, cue.step), scenario: null } : match);
  const advance = () => (cue && isBehind ? setCue({ ...cue, step: cue.step + 1 }) : next());
  const dwellMs = () => {
    if (!shown || paused) return null;
    if (isBehind) return readingTime(shown);
    if (!upNext || upNext.id === shown.id) return null;
    return shown.ending ? REVEAL_MS : STALLED_MS;
  };
  useTimeout(advance, dwellMs(), cue);

  return { feed, match: shown, isLive: Boolean(match && !match.ending), paused, setPaused, next };
}

/**
 * Stored matches, for when no tournament is running.
 * @param {import("./feed.js").Feed} feed
 * @returns {Match[]}
 */
function useReruns({ tournaments }) {
  const all = [...tournaments.values()];
  const source = all.some(({ status }) => status === "running")
    ? undefined
    : all.find(({ played }) => played > 0);
  const path = source && `/api${tournamentPage(source.id)}/matches`;
  const query = { newest_first: true, limit: RERUNS };
  return (
    useResource(path ? withQuery(path, query) : null, { version: source && rulings(source) }).data?.matches ??
    []
  );
}

/** @param {Match} match */
const isWorthShowing = ({ ending, history }) => ending === null || (ending !== "void" && history.length > 0);

/**
 * Among equals, a live match goes first.
 * @type {(matches: Match[], seen: string[]) => Match | undefined}
 */
const leastRecentlySeen = (matches, seen) =>
  matches.toSorted((a, b) => seen.lastIndexOf(a.id) - seen.lastIndexOf(b.id) || +!b.ending - +!a.ending)[0];
