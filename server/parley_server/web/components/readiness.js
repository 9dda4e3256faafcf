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
  "no worker": { ...WARNING, children: "Needs the worker" },
  "no calls left": { ...WARNING, children: "Needs a higher cap" },
  "model failing": { ...WARNING, children: "The model is failing" },
  "held elsewhere": { ...WARNING, children: "Held by another tournament" },
  "old token": { ...WARNING, children: "Using an old token" },
  unadmitted: { ...WARNING, children: "Waiting to be admitted" },
  silent: { ...WARNING, children: "Not answering" },
  away: { ...WARNING, children: "Disconnected" },
  outside: { ...WARNING, children: "Connected, not joined" },
  absent: { children: "Not joined" },
};

/** @type {(attendee: Attendee, isOver: boolean) => keyof typeof STATES} */
export function readinessOf({ disqualified, roster, ready, obstacle, prompted, joined, connected }, isOver) {
  if (disqualified) return "disqualified";
  if (roster === "revoked") return "revoked";
  if (prompted && !joined) return "unadmitted";
  if (isOver) return joined ? "over" : "absent";
  if (ready) return "ready";
  if (obstacle) return obstacle;
  if (joined) return connected ? "silent" : "away";
  return connected ? "outside" : "absent";
}

/** @param {{attendee: Attendee, isOver: boolean}} props */
export const Readiness = ({ attendee, isOver }) =>
  html`<${Badge} ...${STATES[readinessOf(attendee, isOver)]} />`;
