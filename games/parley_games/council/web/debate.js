/** Reading a council's history. */

/** @import { CouncilMatch, Entry, Phase, Plan, Setup } from "./types.js" */
/** @typedef {{round: number, phase: Phase}} Step */

export const MEDIATOR = "M";

export const PHASES = {
  proposal: "Proposals",
  critique: "Critiques",
  revision: "Revisions",
  synthesis: "The mediator's plan",
  ratification: "The vote",
};

/** @type {Phase[]} */
const ROUND = ["proposal", "critique", "revision"];

/** @type {(setup: Setup) => Step[]} */
export const stepsOf = ({ rounds }) => [
  ...Array.from({ length: rounds }, (_, i) => ROUND.map((phase) => ({ round: i + 1, phase }))).flat(),
  { round: rounds, phase: "synthesis" },
  { round: rounds, phase: "ratification" },
];

/** @type {(a: Step, b: Step) => boolean} */
export const isSameStep = (a, b) => a.round === b.round && a.phase === b.phase;

/** @param {Step} step */
export const isInRound = ({ phase }) => ROUND.includes(phase);

/** @type {(match: CouncilMatch, seat: string) => string} */
export const nameOf = ({ setup }, seat) => setup.members[seat]?.name ?? "Mediator";

/** @type {(match: CouncilMatch, seat: string) => number} */
export const indexOf = ({ seats }, seat) => Object.keys(seats).indexOf(seat);

/** @type {(history: Entry[], seat: string) => Plan[]} */
export const plansOf = (history, seat) =>
  history.flatMap((entry) => (entry.seat === seat && entry.plan ? [entry.plan] : []));

/**
 * Seats move at once, so turns are stored in order of arrival; but a seat's nth turn made its nth entry.
 * @type {(match: CouncilMatch, entry: Entry) => import("/static/lib/types.js").Turn | undefined}
 */
export const turnOf = ({ history, turns }, entry) =>
  turns.filter(({ seat }) => seat === entry.seat)[
    history.filter(({ seat }) => seat === entry.seat).indexOf(entry)
  ];
