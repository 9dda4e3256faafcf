/** Council: a group says what it wants, and its delegates find a plan. */

import { stylesheet as debateStyles } from "/static/games/council/view.js";
import { html } from "/static/lib/ui.js";
import { Mediation } from "./mediation.js";
import { PollPage } from "./poll.js";
import { Preparation } from "./preparation.js";
import { useService } from "./service.js";

export const stylesheet = [
  debateStyles,
  ...["/static/styles/desk.css", "/static/styles/lessons.css", "form.css", "result.css"].map(
    (name) => new URL(name, import.meta.url),
  ),
];

/** @param {{id: string}} props */
export default ({ id }) => (id ? html`<${PollPage} id=${id} />` : html`<${Council} />`);

function Council() {
  const service = useService();
  const id = new URLSearchParams(location.search).get("id");
  return html`
    ${id ? html`<${Mediation} id=${id} service=${service} />` : html`<${Preparation} service=${service} />`}
    ${service.tokenPrompt}`;
}
