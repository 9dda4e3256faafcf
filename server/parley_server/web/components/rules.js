/** A game's rules, in its own words. */

import { tournamentPage } from "../lib/links.js";
import { useResource } from "../lib/requests.js";
import { html, useState } from "../lib/ui.js";
import { Loaded } from "./states.js";

/** @param {{text: string}} props */
export const Paragraphs = ({ text }) =>
  html`<div class="steps">${text.split(/\n\n+/).map((paragraph) => html`<p>${paragraph}</p>`)}</div>`;

/** @param {{tournament: string}} props */
export function Rules({ tournament }) {
  const [isWanted, setWanted] = useState(false);
  const rules = useResource(isWanted ? `/api${tournamentPage(tournament)}/rules` : null);
  /** @param {{description: string}} reply */
  const text = ({ description }) => html`<${Paragraphs} text=${description} />`;
  return html`
    <details class="card" onToggle=${() => setWanted(true)}>
      <summary>How a match is played and scored</summary>
      ${isWanted && html`<${Loaded} resource=${rules}>${text}<//>`}
    </details>`;
}
