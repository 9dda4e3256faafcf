/** What a host can do to a tournament, and what to say before doing it. */

import { plural } from "../../lib/format.js";
import { isLesson } from "../tournament/frame.js";

/** @import { Attendee } from "../../lib/entry.js" */
/** @import { Tournament } from "../../lib/types.js" */

/**
 * @typedef {object} Control
 * @property {string} verb On its button.
 * @property {string} question
 * @property {string} effect
 * @property {string | ((answers: Record<string, string>) => string)} route Under the tournament's, unless a function.
 * @property {object} [body]
 * @property {Question[]} [asks] The answers join the body.
 * @property {Record<string, string>} [answers] Those that are filled in at first.
 * @property {string} [opens] The page to go to afterwards.
 * @property {string} [hash] The secret's, to post before going on.
 * @property {boolean} [grave]
 */
/** @typedef {{key: string, label: string, hint?: string, options?: string[]} & Record<string, unknown>} Question */

export const EVERYONE = "*";
export const REASON = {
  key: "reason",
  label: "Reason (optional)",
  hint: "Kept in the audit log, for you alone.",
  maxlength: 1_000,
};

/** @type {(tournament: Tournament, attendees: Attendee[]) => Control} */
export function start(tournament, attendees) {
  const staysOpen = tournament.endless || tournament.settings.hold_open;
  const eligible = attendees.filter(
    ({ name, disqualified, roster }) =>
      !disqualified && roster !== "revoked" && !tournament.sitting_out.includes(name),
  );
  const joined = eligible.filter((each) => each.joined);
  const [unready, missing] = [joined.filter(({ ready }) => !ready).length, eligible.length - joined.length];
  const effect = [
    `Play begins with ${plural(joined.length, "entrant")}${staysOpen ? "" : ", and entry closes"}.`,
    unready > 0 &&
      `${plural(unready, "of them is", "of them are")} ${isLesson(tournament) ? "away, and will be paired all the same" : "not ready, and may forfeit"}.`,
    missing > 0 && `${plural(missing, "name on the roster has", "names on the roster have")} not joined.`,
    missing > 0 && !staysOpen && "You can admit latecomers afterwards.",
    attendees.some(({ joined, roster }) => joined && roster === "revoked") &&
      "Those whose tokens are revoked are left out, until you admit them.",
    !tournament.endless && joined.some(({ prompted }) => prompted) && "Prompts are frozen from now on.",
    !tournament.endless && joined.some(({ uploaded }) => uploaded) && "Uploads are frozen from now on.",
  ];
  return {
    verb: "Start",
    question: `Start the ${isLesson(tournament) ? "lesson" : "tournament"}?`,
    effect: effect.filter(Boolean).join(" "),
    route: "start",
    hash: isLesson(tournament) ? undefined : tournament.secret_hash,
  };
}

/** @type {Control} */
export const END = {
  verb: "End now",
  question: "End the tournament now?",
  effect:
    "Matches in play are void and the rest are never played. Whoever has played far fewer than the others gets no rank. This can't be undone.",
  route: "end",
  body: { now: true },
  asks: [REASON],
  grave: true,
};

/** @type {(tournament: Tournament) => Control} */
export const endLadder = ({ settings: { finalists } }) => ({
  verb: "End",
  question: "End the ladder?",
  effect: `Entry closes, and the matches in play are finished. Then ${finalists ? `the best ${finalists} play the final` : "the standings are final"}. This can't be undone.`,
  route: "end",
  asks: [REASON],
  grave: true,
});

/** @type {Control} */
export const PUBLISH = {
  verb: "Publish",
  question: "Publish the lesson?",
  effect:
    "Anyone can then see its case, both briefs, the students' names and their results. This can't be undone.",
  route: "publish",
  grave: true,
};

/** @type {Control} */
export const DELETE = {
  verb: "Delete",
  question: "Delete the tournament?",
  effect:
    "Its matches, roster, prompts and uploads are removed. Download what you need first: this can't be undone.",
  route: "",
  grave: true,
};

/** @type {Control} */
export const VOID = {
  verb: "Void a match",
  question: "",
  effect: "Takes a match out of the standings, or puts it back.",
  route: "",
  grave: true,
};

/** @type {Control} */
export const CONFIRM_END = {
  verb: "Confirm the end",
  question: "Finish the tournament?",
  effect:
    "Whoever is disqualified can then no longer play their matches, and any fixed scenario is published.",
  route: "end",
  grave: true,
};

/** @type {Control} */
export const MOVE_CLOSE = {
  verb: "Move the close",
  question: "Move the close?",
  effect: "Sets when the ladder closes by itself. Until then you can move it again.",
  route: "close-at",
  asks: [
    {
      key: "closes_at",
      label: "Closes at",
      hint: "In this computer's time zone. Empty for no set time.",
      type: "datetime-local",
    },
  ],
};

/** @param {Tournament} tournament */
const reopeningOf = ({ standings, stage }) =>
  [
    standings.length > 0 && `This can change the result, which ${standings[0].name} has won.`,
    stage === "final" && "Whoever then qualifies joins the final.",
    "Play reopens for the new matches alone, with fresh scenarios. Their opponents' bots must connect again, and forfeit nothing by being away.",
  ]
    .filter(Boolean)
    .join(" ");

/** @type {(tournament: Tournament, roles: string[]) => Control} */
export const admitByName = (tournament, roles) => ({
  verb: "Admit by name",
  question: "Admit an entrant?",
  effect: `Enters a latecomer or a house bot. ${tournament.status === "finished" ? reopeningOf(tournament) : "Their matches are added."}`,
  route: "admit",
  asks: [
    {
      key: "name",
      label: "Name",
      hint: "A name that is on the roster or has connected before, or a house bot such as house:thirds.",
      required: true,
    },
    ...(roles.length > 1 ? [{ key: "role", label: "Role", options: roles }] : []),
    REASON,
  ],
});

/** @type {(tournament: Tournament) => Control} */
export const muteEveryone = ({ muted }) => muting(muted.includes(EVERYONE), null);

/** @type {(names: string[]) => Control} */
export const reissueAll = (names) => ({
  verb: "Replace all tokens",
  question: `Replace ${plural(names.length, "token")}?`,
  effect:
    "Every token that you have handed out stops working in this tournament, even one from another roster, and you get new ones to hand out.",
  route: "reissue",
  body: { names },
  asks: [REASON],
  grave: true,
});

/** @type {(tournament: Tournament, attendee: Attendee) => Control[]} */
export function controlsOver(tournament, { name, joined, disqualified, roster }) {
  /** @type {(verb: string, route: string, effect: string, more?: Partial<Control>) => Control} */
  const control = (verb, route, effect, more) => {
    return { verb, question: `${verb} ${name}?`, effect, route, body: { name }, asks: [REASON], ...more };
  };
  const { muted, admits, status } = tournament;
  const isFinalist = tournament.standings.some((row) => row.name === name && row.finalist);
  const holdsEnd =
    ["running", "paused"].includes(status) &&
    (tournament.endless ? isFinalist : tournament.repeats_scenarios);
  const isEditable = status === "open" && roster !== "unlisted";
  const reopening = status === "finished" ? ` ${reopeningOf(tournament)}` : "";
  const replay =
    admits || (tournament.stage === "final" && status !== "finished")
      ? ` Any that they missed or that were cut short are played. Their bot must connect, or it forfeits those.${reopening}`
      : "";
  return [
    admits &&
      !joined &&
      control("Admit", "admit", `Enters them now. Their bot must connect, or it forfeits.${reopening}`),
    disqualified && control("Reinstate", "admit", `Their matches count again.${replay}`),
    joined && !muted.includes(EVERYONE) && muting(muted.includes(name), name),
    !name.startsWith("house:") &&
      control(
        "New token",
        "reissue",
        "For a token that was lost or leaked. No other token of theirs works in this tournament any more.",
        {
          question: `Give ${name} a new token?`,
          body: { names: [name] },
        },
      ),
    isEditable &&
      control(
        "Rename",
        "rename",
        "They keep their token and their entry, and a file of tokens with the old name still works.",
        {
          asks: [{ key: "to", label: "New name", maxlength: 64, required: true }],
        },
      ),
    isEditable &&
      control(
        "Remove",
        "remove",
        "Takes them off the roster and out of the tournament, with what they submitted.",
        {
          body: { names: [name] },
          grave: true,
        },
      ),
    roster === "listed" &&
      control(
        "Revoke token",
        "revoke",
        "No token of theirs works in this tournament any more, and their bot is cut off. Their matches still count.",
        {
          question: `Revoke the token of ${name}?`,
          grave: true,
        },
      ),
    joined &&
      !disqualified &&
      control(
        "Disqualify",
        "disqualify",
        `Their matches count for nobody, and those in play are void. You can reinstate them.${holdsEnd ? " The tournament then waits for you to confirm its end." : ""}`,
        { grave: true },
      ),
  ].filter((each) => each !== false);
}

/** @type {(isMuted: boolean, name: string | null) => Control} */
function muting(isMuted, name) {
  const verb = isMuted ? "Unmute" : "Mute";
  return {
    verb: name === null ? `${verb} everyone` : verb,
    question: `${verb} ${name ?? "everyone"}?`,
    effect: isMuted
      ? "Shows messages again. What was said while muted stays hidden."
      : "Hides messages from opponents and spectators. What is said while muted stays hidden for good.",
    route: verb.toLowerCase(),
    body: { name },
    asks: [REASON],
  };
}
