/** What a game gives the pages through its renderer, with a generic stand-in for whatever it leaves out. */

import "../kit.js";
import { get } from "../lib/api.js";
import { loadModule } from "../lib/modules.js";
import { backoff } from "../lib/outages.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import GenericView, { Value } from "./generic.js";
import { GenericMoveForm } from "./generic-move.js";

/** @import { FunctionComponent } from "preact" */

/**
 * @typedef {object} ViewProps
 * @property {import("../lib/types.js").Match} match In a replay, as it stood at that step.
 * @property {any} [analysis] The game's analysis, once the scenario is revealed.
 * @property {boolean} [compact] There is room for the state of play only, as on the projector.
 * @property {any} [own] The latest view of the person who holds a seat.
 * @property {import("../lib/ui.js").Children} [children] That person's move form or result.
 *
 * @typedef {object} MoveFormProps
 * @property {any} view
 * @property {boolean} isOwed
 * @property {(move: any) => boolean} onMove Says whether the move was sent.
 * @property {Record<string, any>} draft What the form has kept of this match. It outlasts a reload.
 * @property {(draft: Record<string, any>) => void} onDraft
 *
 * @typedef {object} Game
 * @property {string} name
 * @property {FunctionComponent<ViewProps>} View
 * @property {FunctionComponent<MoveFormProps>} MoveForm
 * @property {FunctionComponent<{scenario: any}>} ScenarioView For a host who checks what was read from a file.
 * @property {Record<string, string | null>} ruleHints A null keeps the rule out of the host's form.
 * @property {unknown} [error] Why the game's own renderer is not in use.
 */

const MOST_TRIES = 20;
/** @type {Map<string, number>} */
const failures = new Map();

/**
 * If the renderer doesn't load, the generic view stands in while it is tried again.
 * @param {string} name
 */
export function useGame(name) {
  const [game, setGame] = useState(/** @type {Game | null} */ (null));
  useEffect(() => {
    let [isWanted, timer] = [true, 0];
    async function attempt(tries = 0) {
      const loaded = await load(name);
      if (!isWanted) return;
      if (!loaded.error || tries === 0) setGame(loaded);
      if (loaded.error && tries < MOST_TRIES)
        timer = setTimeout(attempt, backoff(tries) * (1 + tries), tries + 1);
    }
    attempt();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [name]);
  return game?.name === name ? game : null;
}

/**
 * A browser never asks again for a module that failed, so each new try is from another address.
 * @param {string} name
 */
async function load(name) {
  const failed = failures.get(name) ?? 0;
  /** @param {string} path */
  const anew = (path) =>
    failed ? `${path.replace(/^\/static\/games\/[^/]+/, `$&~${failed}`)}?try=${failed}` : path;
  const game = await gameFrom(name, async () => {
    const { renderer, move_schema } = await get(`/api/games/${encodeURIComponent(name)}`);
    return { module: renderer && (await loadModule(anew(renderer))), moveSchema: move_schema };
  });
  if (game.error) failures.set(name, failed + 1);
  return game;
}

/**
 * @param {string} name
 * @param {() => Promise<{module: any, moveSchema?: import("../lib/types.js").Schema}>} find Gets its renderer, if any.
 * @returns {Promise<Game>}
 */
export async function gameFrom(name, find) {
  /** @type {import("../lib/types.js").Schema} */
  let schema = {};
  /** @type {Game} */
  const generic = {
    name,
    View: GenericView,
    MoveForm: (props) => html`<${GenericMoveForm} schema=${schema} ...${props} />`,
    ScenarioView: ({ scenario }) => html`<${Value} value=${scenario} />`,
    ruleHints: {},
  };
  try {
    const { module, moveSchema = {} } = await find();
    schema = moveSchema;
    if (!module) return generic;
    const { default: View, draw, ...parts } = module;
    const { MoveForm, ScenarioView, ruleHints } = { ...generic, ...parts };
    if (!View && typeof draw !== "function") throw new TypeError("it exports no function `draw`");
    return {
      name,
      View: typeof draw === "function" ? drawnBy(draw) : View,
      MoveForm,
      ScenarioView,
      ruleHints,
    };
  } catch (error) {
    return { ...generic, error };
  }
}

/**
 * @param {(element: unknown, match: unknown, analysis: unknown) => void} draw
 * @returns {FunctionComponent<ViewProps>}
 */
const drawnBy =
  (draw) =>
  ({ match, analysis = null, children }) => {
    const element = useRef(null);
    useLayoutEffect(() => void draw(element.current, match, analysis), [match, analysis]);
    return html`<div class="card" ref=${element} />${children}`;
  };
