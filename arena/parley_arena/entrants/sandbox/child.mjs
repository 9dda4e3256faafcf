// The process of one JavaScript bot. It reads turns on its standard input, and answers on its output.

import { createHash } from "node:crypto";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const setup = JSON.parse(process.argv.pop());
let seed = process.env.PARLEY_BOT_SEED || null;
const write = process.stdout.write.bind(process.stdout);
// Nothing that the bot prints can then pass for a move.
process.stdout.write = process.stderr.write.bind(process.stderr);

const reported = new Map();
/** For each match and seat in play. */
const views = new Map();

function send(message) {
  const wellFormed = (_, value) => (typeof value === "string" ? Buffer.from(value).toString() : value);
  write(`${JSON.stringify(message, wellFormed)}\n`);
}

/** The 1st, 10th, 100th... time that it happens. */
function report(turn, kind, ...details) {
  const times = (reported.get(kind) ?? 0) + 1;
  reported.set(kind, times);
  if (/^10*$/.test(String(times))) {
    console.error(`${setup.name}, turn ${turn.turn} of ${turn.match}:`, ...details);
  }
}

const digest = (text) => createHash("sha256").update(text).digest();

/** Makes `Math.random` depend on the run's seed and on `text` alone. */
function reseed(text) {
  if (seed === null) return;
  let state = digest(`${seed} ${text}`).readBigUInt64BE();
  Math.random = () => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 11n) / 2 ** 53;
  };
}

const copyOf = (data) => JSON.parse(JSON.stringify(data));

/**
 * Copies of a history's entries, which one view after another shares until the bot edits one.
 * They stay plain objects: a frozen one can't be edited, and `structuredClone` refuses a proxy.
 */
class Copies {
  entries = [];
  #objects = [];
  /** Of each object in turn: its keys and values, and then the object itself. */
  #contents = [];

  add(entry) {
    this.entries.push(this.#noted(copyOf(entry)));
  }

  areEdited() {
    const contents = this.#contents;
    let at = 0;
    for (const object of this.#objects) {
      for (const key in object) if (key !== contents[at++] || object[key] !== contents[at++]) return true;
      if (object !== contents[at++]) return true;
    }
    return false;
  }

  #noted(value) {
    if (value instanceof Object) {
      this.#objects.push(value);
      this.#contents.push(...Object.entries(value).flat(), value);
      for (const part of Object.values(value)) this.#noted(part);
    }
    return value;
  }
}

/** A seat's view, rebuilt from changes. A bot may edit the one that it is given. */
class SeatView {
  #view;
  #copies;

  constructor(luck) {
    this.luck = luck;
  }

  whole(view) {
    [this.#view, this.#copies] = [view, new Copies()];
    return copyOf(view);
  }

  changed(changes) {
    const { history } = this.#view;
    Object.assign(this.#view, changes, { history });
    if (!history) return copyOf(this.#view);
    history.push(...(changes.history ?? []));
    if (this.#copies.areEdited()) this.#copies = new Copies();
    for (const entry of history.slice(this.#copies.entries.length)) this.#copies.add(entry);
    return { ...copyOf({ ...this.#view, history: null }), history: [...this.#copies.entries] };
  }
}

function findBot(exported) {
  const named = [exported.default, exported.bot, exported.default?.bot].find((it) => it instanceof Function);
  const functions = new Set(
    Object.values({ ...exported.default, ...exported }).filter((it) => it instanceof Function),
  );
  if (named || functions.size === 1) return named ?? [...functions][0];
  const problem = functions.size ? "exports several functions" : "exports no function";
  throw new Error(`it ${problem}; write \`export default function bot(view, turn) {…}\``);
}

async function answer(bot, message) {
  const { match, turn: number, game, seat, seats = null, refused_because = null } = message;
  const key = `${match} ${seat}`;
  if (!views.has(key)) views.set(key, new SeatView(digest(JSON.stringify(message.view)).toString("hex")));
  const kept = views.get(key);
  const view = Number.isInteger(message.since) ? kept.changed(message.view) : kept.whole(message.view);
  seed = message.seed ?? null;
  const deadline = performance.now() + message.time_ms;
  const turn = {
    ...{ match, number, game, seat, seats, refused_because, note: null },
    get seconds_left() {
      return Math.max(0, deadline - performance.now()) / 1000;
    },
  };
  if (refused_because) report(message, "illegal", `illegal move: ${refused_because}`);
  else reseed(`${kept.luck} ${number}`);
  try {
    const move = await bot(view, turn);
    if (move === undefined || move === null || move instanceof Function) {
      throw new TypeError("the bot returned no move; every path through it must return one");
    }
    send({ type: "move", match, turn: number, move, note: turn.note === null ? null : String(turn.note) });
  } catch (error) {
    report(message, error?.name, "the bot crashed, and loses the turn\n", error);
    send({ type: "skip", match, turn: number, note: String(error?.name ?? "Error") });
  }
}

let bot;
try {
  reseed("");
  const exported = await import(pathToFileURL(setup.source).href);
  bot = findBot(exported);
  const asked = exported.max_matches ?? exported.default?.max_matches ?? bot.max_matches ?? 1;
  if (!Number.isSafeInteger(asked) || asked < 1) {
    throw new TypeError(`max_matches must be a whole number of 1 or more, not ${asked}`);
  }
  send({ type: "ready", max_matches: asked, changes: true });
} catch (error) {
  send({ type: "failed", cause: `${basename(setup.source)} could not be loaded: ${error}` });
  // Only an uncaught syntax error is printed with its line.
  throw error;
}

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  if (message.type === "turn") answer(bot, message);
  else views.delete(`${message.match} ${message.seat}`);
}
process.exit();
