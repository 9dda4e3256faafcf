/** The host's hold on one tournament: what is known of it, and the means to act on it. */

import { post, request } from "../../lib/api.js";
import { useStored } from "../../lib/hooks.js";
import { tournamentPage } from "../../lib/links.js";
import { useResource } from "../../lib/requests.js";
import { useRef, useState } from "../../lib/ui.js";

/** @import { Attendance, Handout } from "../../lib/entry.js" */
/** @import { Control } from "./controls.js" */
/** @typedef {ReturnType<typeof useDesk>} Desk */

const REFRESH_MS = 2_000;

/**
 * @param {import("../../lib/types.js").Tournament} tournament
 * @param {string} token
 */
export function useDesk(tournament, token) {
  const root = `/api${tournamentPage(tournament.id)}`;
  const [changes, setChanges] = useState(0);
  const [pending, confirm] = useState(/** @type {Control | null} */ (null));
  // The server can't show a token twice, so a reload must not lose one.
  const [handouts, setHandouts] = useStored(
    `host.handouts.${tournament.id}.${tournament.created_at}`,
    /** @type {Handout[]} */ ([]),
    "sessionStorage",
  );
  const latest = useRef(handouts);
  latest.current = handouts;

  const polling = { token, version: changes, everyMs: REFRESH_MS };
  /** @type {import("../../lib/requests.js").Resource<Attendance>} */
  const attendance = useResource(`${root}/roster`, polling);
  const refresh = () => setChanges((count) => count + 1);

  /** @type {(path: string, body: unknown) => Promise<void>} */
  async function send(path, body) {
    const reply = await post(path, body, { token });
    if (reply.issued) setHandouts([...latest.current, reply]);
    refresh();
  }

  /** @type {(control: Omit<Control, "verb" | "question" | "effect">, answers?: Record<string, string>) => Promise<void>} */
  async function perform({ route, body, asks = [], opens }, answers = {}) {
    const numbers = asks
      .filter(({ type }) => type === "number")
      .map(({ key }) => [key, Number(answers[key])]);
    const path = typeof route === "string" ? `${root}/${route}` : route(answers);
    await send(path, { ...body, ...answers, ...Object.fromEntries(numbers) });
    if (opens) location.assign(opens);
  }

  async function deleteTournament() {
    await request("DELETE", root, { token });
    setHandouts([]);
    location.assign("/host");
  }

  /** @param {Handout} handout */
  const dismiss = (handout) => setHandouts(handouts.filter((each) => each !== handout));

  return {
    tournament,
    token,
    root,
    polling,
    attendance,
    refresh,
    send,
    perform,
    deleteTournament,
    pending,
    confirm,
    handouts,
    dismiss,
  };
}
