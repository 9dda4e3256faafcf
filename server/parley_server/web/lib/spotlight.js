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
/** @typedef {{match: Match, step: number, seen: string[]}} Cue The match as it was when it was chosen. */
/** @typedef {ReturnType<typeof useSpotlight>} Spotlight */

const REVEAL_MS = 6_000;
const STALLED_MS = 20_000;
const RERUNS = 30;
/** A longer match is replayed in strides. */
const MOST_STEPS = 24;
const MOST_MOVES_BEHIND_LIVE = 2;

/**
 * A feed, and the match in its spotlight. That match's values are held back until its last move is shown.
 * @param {string | null} tournament With none, the lobby's feed.
 */
export function useSpotlight(tournament) {
  const [cue, setCue] = useState(/** @type {Cue | null} */ (null));
  const [paused, setPaused] = useState(false);
  const feed = useFeed(tournament, cue?.match.id);
  const reruns = useReruns(feed);

  // A rerun comes without its moves, which the feed then brings.
  const match =
    cue && (feed.matches.get(cue.match.id) ?? { ...cue.match, ending: null, scores: null, scenario: null });
  const step = cue && match && !paused ? caughtUp(cue, match) : (cue?.step ?? 0);
  const candidates = [...[...feed.matches.values()].reverse(), ...reruns].filter(isWorthShowing);
  const upNext = leastRecentlySeen(candidates, cue?.seen ?? []);

  function next() {
    if (!upNext) return;
    const seen = [...(cue?.seen ?? []).slice(-2 * RERUNS), upNext.id];
    setCue({ match: upNext, step: 0, seen });
  }
  useEffect(() => {
    if (!cue) next();
    else if (step !== cue.step) setCue((latest) => (latest === cue ? { ...cue, step } : latest));
  });

  const length = match?.history.length ?? 0;
  const isBehind = step < length;
  const shown = match && (isBehind ? { ...matchAt(match, step), scenario: null } : match);
  const stride = Math.ceil(length / MOST_STEPS);
  const advance = () =>
    cue && isBehind ? setCue({ ...cue, step: Math.min(step + stride, length) }) : next();
  const dwellMs = () => {
    if (!shown || paused) return null;
    if (isBehind) return readingTime(shown);
    if (!upNext || upNext.id === shown.id) return null;
    return shown.ending ? REVEAL_MS : STALLED_MS;
  };
  useTimeout(advance, dwellMs(), cue);

  const isLive = Boolean(match && !match.ending && !cue?.match.ending);
  return { feed, match: shown, isLive, paused, setPaused, next };
}

/**
 * A match that is shown live keeps up with play. Only a short one that is over is left to run its course.
 * @param {Cue} cue
 * @param {Match} match
 */
function caughtUp(cue, { ending, history }) {
  const mustKeepUp = !cue.match.ending && (!ending || history.length > MOST_STEPS);
  return mustKeepUp && history.length - cue.step > MOST_MOVES_BEHIND_LIVE ? history.length : cue.step;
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
  const query = { newest_first: true, history: false, limit: RERUNS };
  return (
    useResource(path ? withQuery(path, query) : null, { version: source && rulings(source) }).data?.matches ??
    []
  );
}

/** @param {Match} match */
const isWorthShowing = ({ ending, moves, history }) =>
  ending === null || (ending !== "void" && (moves ?? history.length) > 0);

/**
 * Among equals, a live match goes first.
 * @type {(matches: Match[], seen: string[]) => Match | undefined}
 */
const leastRecentlySeen = (matches, seen) =>
  matches.toSorted((a, b) => seen.lastIndexOf(a.id) - seen.lastIndexOf(b.id) || +!b.ending - +!a.ending)[0];
