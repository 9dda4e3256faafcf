/** The way from a question to a plan. */

import { html, useEffect, useState } from "/static/lib/ui.js";

const STEPS = ["Describe", "Check", "Debate", "Plan"];

/**
 * The step is an entry in the browser's history, so that Back goes one step back.
 * @returns {[number, (step: number) => void]}
 */
export function useStep() {
  const [step, setStep] = useState(() => history.state?.step ?? 0);
  useEffect(() => {
    const follow = () => setStep(history.state?.step ?? 0);
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  /** @param {number} next */
  function goTo(next) {
    if (next !== step) history.pushState({ step: next }, "");
    setStep(next);
  }
  return [step, goTo];
}

/** @param {{current: number}} props */
export const Steps = ({ current }) => html`
  <ol class="wizard" aria-label="Steps">
    ${STEPS.map((step, index) => html`<li aria-current=${index === current ? "step" : undefined}>${step}</li>`)}
  </ol>`;
