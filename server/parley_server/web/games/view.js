/** Draws a match of any game. */

import { Loading, Notice } from "../components/states.js";
import { matchPage } from "../lib/links.js";
import { useResource } from "../lib/requests.js";
import { html, useErrorBoundary } from "../lib/ui.js";
import GenericView from "./generic.js";
import { useGame } from "./modules.js";

/** @param {import("./modules.js").ViewProps} props */
export function MatchView(props) {
  const game = useGame(props.match.game);
  return game ? html`<${GameView} game=${game} ...${props} />` : html`<${Loading} />`;
}

/** @param {import("./modules.js").ViewProps & {game: import("./modules.js").Game}} props */
export function GameView({ game, ...props }) {
  const [crash] = useErrorBoundary();
  const error = game.error ?? crash;
  if (!error) return html`<${game.View} ...${props} />`;
  return html`
    <${Notice} tone="warn">The renderer of ${game.name} failed, so this is the plain view. ${String(error)}<//>
    <${GenericView} ...${props} />`;
}

/** @param {import("../lib/types.js").Match | undefined} match */
export const useAnalysis = (match) =>
  useResource(match?.ending && match.scenario != null ? `/api${matchPage(match.id)}/analysis` : null).data;
