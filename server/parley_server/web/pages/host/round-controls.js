/** What a host can do to a round of pairs, and what to say before doing it. */

import { plural } from "../../lib/format.js";

/** @import { Round } from "../../lib/lessons.js" */
/** @import { Control } from "./controls.js" */

/** @type {(live: number) => Control} */
export const callTime = (live) => ({
  verb: "Call time",
  question: "Call time?",
  effect: `${plural(live, "match ends", "matches end")} now with no deal, as at the deadline. This can't be undone.`,
  route: "call-time",
  grave: true,
});

/** @type {(round: Round, live: number) => Control} */
export const pairAgain = ({ number }, live) => ({
  verb: "Pair again",
  question: `Start round ${number + 1}?`,
  effect: `Everyone keeps their seat and gets a new partner, as far as there is one. ${live ? `${plural(live, "match in play ends", "matches in play end")} with no deal.` : ""}`,
  route: "pair-again",
  body: { round: number + 1 },
  grave: live > 0,
});

/** @type {Control} */
export const FINISH = {
  verb: "Finish",
  question: "Finish, and open the debrief?",
  effect: "The class sees everyone's private values and scores, and there are no more rounds.",
  route: "end",
};

/** @type {(name: string) => Control} */
export const replace = (name) => ({
  verb: "Replace",
  question: `Replace ${name} with a bot?`,
  effect:
    "Their match is void, and their partner starts afresh with a house bot. They are left out of later rounds.",
  route: "replace",
  body: { name },
  grave: true,
});

/** @type {(name: string) => Control} */
export const leaveOut = (name) => ({
  verb: "Leave out",
  question: `Leave ${name} out?`,
  effect: "They are not paired from now on. What they have played still counts.",
  route: "replace",
  body: { name },
});

/** @type {(name: string) => Control} */
export const bringBack = (name) => ({
  verb: "Bring back",
  question: `Bring ${name} back?`,
  effect: "They are paired again from the next round.",
  route: "bring-back",
  body: { name },
});

/** @type {Control} */
export const SEAT_LATECOMERS = {
  verb: "Seat them now",
  question: "Seat those who are waiting?",
  effect: "They are paired with each other, and a house bot takes an odd seat.",
  route: "seat-latecomers",
};
