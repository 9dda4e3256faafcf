/** What a host can do to a round of pairs, and what to say before doing it. */

import { plural } from "../../lib/format.js";
import { debriefPage } from "../../lib/links.js";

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

/** @type {Control} */
export const ADD_TIME = {
  verb: "Add time",
  question: "Add time to this round?",
  effect: "Everyone’s countdown goes up. A match that is over stays over.",
  route: "add-time",
  asks: [{ key: "minutes", label: "Minutes", type: "number", min: 0.1, step: "any", required: true }],
  answers: { minutes: "2" },
};

/** @type {(id: string, round: Round) => Control} */
export const openDebrief = (id, { is_drawn }) => ({
  verb: "Debrief this round",
  question: "Open this round’s debrief?",
  effect: `The class sees both sides’ private values and everyone’s scores so far. ${is_drawn ? "The next round draws a fresh case." : "The next round will need another case."}`,
  route: "open-debrief",
  opens: debriefPage(id),
});

/** @type {(id: string) => Control} */
export const finish = (id) => ({
  verb: "Finish",
  question: "Finish, and open the debrief?",
  effect: "The class sees everyone's private values and scores, and there are no more rounds.",
  route: "end",
  opens: debriefPage(id),
});

/** @type {(name: string) => Control} */
export const remove = (name) => ({
  verb: "Remove",
  question: `Remove ${name}?`,
  effect: "The name is taken out, as if it had never joined. Its phone can join again, under any name.",
  route: "remove",
  body: { names: [name] },
});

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
  effect: "Each joins the side that is short, and plays another latecomer or a house bot.",
  route: "seat-latecomers",
};
