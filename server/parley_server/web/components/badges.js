/** Small labels. Each has a word or a letter as well as its colour. */

import { words } from "../lib/format.js";
import { useOffline } from "../lib/outages.js";
import { classes, html } from "../lib/ui.js";
import { Icon } from "./icons.js";

/** @import { Ending, Status } from "../lib/types.js" */

const HOUSE = "house:";
const LONG_NAME = 20;
/** Only a word that is longer than any column may be broken. */
const LONG_WORD = /[^\s_.:-]{19}/;

/**
 * @param {{tone?: "good" | "warn" | "bad" | "info" | "live", icon?: import("./icons.js").IconName,
 *   children: import("../lib/ui.js").Children}} props
 */
export const Badge = ({ tone, icon, children }) =>
  tone === "live"
    ? html`<${LiveBadge}>${children}<//>`
    : html`<span class=${classes("badge", tone)}>${icon && html`<${Icon} name=${icon} />`}${children}</span>`;

/**
 * Only a page that hears from the server can say that something is under way.
 * @param {{children: import("../lib/ui.js").Children}} props
 */
const LiveBadge = ({ children }) =>
  useOffline()
    ? html`<span class="badge warn">Out of date</span>`
    : html`<span class="badge live">${children}</span>`;

const STATUSES = {
  open: { tone: "info", children: "Open for entry" },
  running: { tone: "live", children: "Running" },
  paused: { tone: "warn", icon: "pause", children: "Paused" },
  finished: { icon: "check", children: "Finished" },
};

/** @param {{status: Status}} props */
export const StatusBadge = ({ status }) => html`<${Badge} ...${STATUSES[status]} />`;

const ENDINGS = {
  deal: { tone: "good", icon: "check" },
  no_deal: { tone: "bad", icon: "cross" },
  forfeit: { tone: "warn", icon: "alert" },
  void: { icon: "minus" },
};

/** @param {{ending: Ending | null}} props */
export const EndingBadge = ({ ending }) =>
  ending ? html`<${Badge} ...${ENDINGS[ending]}>${words(ending)}<//>` : html`<${Badge} tone="live">Live<//>`;

/**
 * An entrant's name, isolated so that right-to-left text can't reorder what is round it.
 * @param {{name: string, href?: string}} props
 */
export function Name({ name, href }) {
  const isHouse = name.startsWith(HOUSE);
  const parts = name.slice(isHouse ? HOUSE.length : 0).match(/[^_.:]*[_.:]+|[^_.:]+/g) ?? [];
  const text = html`${isHouse && html`<span class="house">${HOUSE}</span>`}${parts.map((part, i) => html`${(i > 0 || isHouse) && html`<wbr />`}${part}`)}`;
  const kinds = classes("name", name.length > LONG_NAME && "long", LONG_WORD.test(name) && "unbroken");
  return html`<${href ? "a" : "span"} class=${kinds} href=${href}><bdi>${text}</bdi><//>`;
}

/**
 * The class that sets `--tint`, the colour of a seat or of a chart's series.
 * @param {number} index
 */
export const tint = (index) => `tint-${index % 8}`;

/** @param {{seat: string, index: number}} props */
export const SeatMark = ({ seat, index }) => html`<span class=${`seat-mark ${tint(index)}`}>${seat}</span>`;

const FAULTS = {
  timeout: "Ran out of time",
  illegal: "Made three illegal moves",
  crash: "Crashed",
  provider: "Its model's provider failed",
};

/** @param {{fault: import("../lib/types.js").Fault}} props */
export const FaultBadge = ({ fault }) => html`<${Badge} tone="warn" icon="alert">${FAULTS[fault]}<//>`;
