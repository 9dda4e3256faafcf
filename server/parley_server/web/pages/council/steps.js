/** The way from a question to a plan. */

import { html } from "../../lib/ui.js";

const STEPS = ["Describe", "Check", "Debate", "Plan"];

/** @param {{current: number}} props */
export const Steps = ({ current }) => html`
  <ol class="wizard" aria-label="Steps">
    ${STEPS.map((step, index) => html`<li aria-current=${index === current ? "step" : undefined}>${step}</li>`)}
  </ol>`;
