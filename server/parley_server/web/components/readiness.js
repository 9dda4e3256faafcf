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
  "old token": { ...WARNING, children: "Using an old token" },
  "on trial": { tone: "info", icon: "clock", children: "In its trial" },
  "loses turns": { ...WARNING, children: "Loses turns" },
  "cannot start": { tone: "bad", icon: "cross", children: "Can't start" },
  unadmitted: { ...WARNING, children: "Waiting to be admitted" },
  silent: { ...WARNING, children: "Not answering" },
  away: { ...WARNING, children: "Disconnected" },
  outside: { ...WARNING, children: "Connected, not joined" },
  absent: { children: "Not joined" },
};

/** @type {(attendee: Attendee, isOver: boolean) => keyof typeof STATES} */
export function readinessOf(attendee, isOver) {
  const { disqualified, roster, ready, obstacle, prompted, uploaded, joined, connected } = attendee;
  if (disqualified) return "disqualified";
  if (roster === "revoked") return "revoked";
  if ((prompted || uploaded) && !joined) return "unadmitted";
  if (obstacle === "cannot start") return obstacle;
  if (isOver) return joined ? "over" : "absent";
  if (ready) return "ready";
  if (obstacle) return obstacle;
  if (joined) return connected ? "silent" : "away";
  return connected ? "outside" : "absent";
}

/** @param {{attendee: Attendee, isOver: boolean}} props */
export const Readiness = ({ attendee, isOver }) =>
  html`<${Badge} ...${STATES[readinessOf(attendee, isOver)]} />`;
