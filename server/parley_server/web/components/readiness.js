/** Whether an entrant can play, in the same words for the host and for the entrant. */

import { html } from "../lib/ui.js";
import { Badge } from "./badges.js";

/** @import { Attendee } from "../lib/entry.js" */

const WARNING = { tone: "warn", icon: "alert" };
const STATES = {
  disqualified: { tone: "bad", icon: "cross", children: "Disqualified" },
  revoked: { tone: "bad", icon: "lock", children: "Token revoked" },
  over: { children: "Took part" },
  ready: { tone: "good", icon: "check", children: "Ready" },
  workerless: { ...WARNING, children: "Needs the worker" },
  silent: { ...WARNING, children: "Not answering" },
  away: { ...WARNING, children: "Disconnected" },
  outside: { ...WARNING, children: "Connected, not joined" },
  absent: { children: "Not joined" },
};

/** @type {(attendee: Attendee, isOver: boolean) => keyof typeof STATES} */
export function readinessOf({ disqualified, roster, ready, prompted, joined, connected }, isOver) {
  if (disqualified) return "disqualified";
  if (roster === "revoked") return "revoked";
  if (isOver) return joined ? "over" : "absent";
  if (ready) return "ready";
  if (prompted) return "workerless";
  if (joined) return connected ? "silent" : "away";
  return connected ? "outside" : "absent";
}

/** @param {{attendee: Attendee, isOver: boolean}} props */
export const Readiness = ({ attendee, isOver }) =>
  html`<${Badge} ...${STATES[readinessOf(attendee, isOver)]} />`;
