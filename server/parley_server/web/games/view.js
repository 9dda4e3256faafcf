/**
 * Draws a match of any game: with a built-in view, with its plugin's renderer, or generically.
 *
 * A built-in view is the default export of a module in this folder, and takes `ViewProps`.
 */

import { Loading, Notice } from "../components/states.js";
import { get } from "../lib/api.js";
import { matchPage } from "../lib/links.js";
import { loadComponent } from "../lib/modules.js";
import { useResource } from "../lib/requests.js";
import { html, useEffect, useErrorBoundary, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import GenericView from "./generic.js";

/** @import { Catalog, Match } from "../lib/types.js" */

/**
 * @typedef {object} ViewProps
 * @property {Match} match In a replay, as it stood at that step: no later history, ending or scores.
 * @property {any} [analysis] The game's analysis, once the scenario is revealed.
 * @property {boolean} [compact] There is room for the state of play only, as on the projector.
 */
/** @typedef {import("preact").FunctionComponent<ViewProps>} View */

const BUILT_IN = new Map([
  ["split", "games/split/view.js"],
  ["council", "games/council/view.js"],
]);

/** @param {ViewProps} props */
export function MatchView(props) {
  const { game } = props.match;
  const [found, setFound] = useState(/** @type {{game: string, View?: View, error?: Error} | null} */ (null));
  const [crash] = useErrorBoundary();
  useEffect(() => {
    findView(game).then(
      (View) => setFound({ game, View }),
      (error) => setFound({ game, error }),
    );
  }, [game]);

  if (found?.game !== game) return html`<${Loading} />`;
  const error = found.error ?? crash;
  if (!error) return html`<${found.View} ...${props} />`;
  return html`
    <${Notice} tone="warn">The renderer of ${game} failed, so this is the plain view. ${String(error)}<//>
    <${GenericView} ...${props} />`;
}

/** @param {Match | undefined} match */
export const useAnalysis = (match) =>
  useResource(match?.ending && match.scenario != null ? `/api${matchPage(match.id)}/analysis` : null).data;

/**
 * @param {string} game
 * @returns {Promise<View>}
 */
async function findView(game) {
  const builtIn = BUILT_IN.get(game);
  if (builtIn) return loadComponent(builtIn);
  /** @type {Catalog} */
  const { rule_sets } = await get("/api/catalog");
  const renderer = rule_sets.find((each) => each.game === game)?.renderer;
  if (!renderer) return GenericView;
  const { draw } = await import(renderer);
  if (typeof draw !== "function") throw new TypeError("it exports no function `draw`");
  return ({ match, analysis = null }) => {
    const element = useRef(null);
    useLayoutEffect(() => void draw(element.current, match, analysis), [match, analysis]);
    return html`<div class="card" ref=${element} />`;
  };
}
