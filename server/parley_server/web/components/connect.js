/** The command that connects a bot to this server. */

import { html } from "../lib/ui.js";
import { CopyLine } from "./copy.js";

/**
 * With no tournament, the command is for practice.
 * @param {{tournament?: import("../lib/types.js").Tournament}} props
 */
export function ConnectLine({ tournament }) {
  const target = tournament ? `--tournament ${tournament.id}` : "--practice challenge";
  // A roster's names hold spaces, and a latecomer can play only the bots that have stayed.
  const identity = tournament?.settings.closed
    ? ' --name "NAME" --token TOKEN --stay'
    : tournament?.needs_code
      ? " --name NAME --code CODE"
      : "";
  return html`<${CopyLine} text=${`parley bot my_bot.py --server ${location.origin} ${target}${identity}`} />`;
}

/** @param {import("../lib/types.js").Tournament} tournament */
export const takesEntries = ({ status, endless, is_ending, stage }) =>
  status === "open" || (endless && status !== "finished" && stage === "main" && !is_ending);
