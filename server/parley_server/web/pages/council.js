/** Council: a group says what it wants, and its delegates find a plan. */

import { stylesheet as debateStyles } from "/static/games/council/view.js";
import { html } from "../lib/ui.js";
import { Mediation } from "./council/mediation.js";
import { Preparation } from "./council/preparation.js";
import { useService } from "./council/service.js";

export const stylesheet = [
  debateStyles,
  ...["../styles/desk.css", "council/form.css", "council/result.css"].map(
    (name) => new URL(name, import.meta.url),
  ),
];

export default function Council() {
  const service = useService();
  const id = new URLSearchParams(location.search).get("id");
  return html`
    ${id ? html`<${Mediation} id=${id} service=${service} />` : html`<${Preparation} service=${service} />`}
    ${service.tokenPrompt}`;
}
