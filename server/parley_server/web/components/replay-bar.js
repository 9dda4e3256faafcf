/** Step, play and scrub. */

import { useTimeout } from "../lib/hooks.js";
import { html, useState } from "../lib/ui.js";
import { Button } from "./forms.js";

/** @param {{step: number, steps: number, dwellMs: number, onStep: (step: number) => void}} props */
export function ReplayBar({ step, steps, dwellMs, onStep }) {
  const [playing, setPlaying] = useState(false);
  /** @type {(to: number, playOn?: boolean) => void} */
  const go = (to, playOn = false) => {
    setPlaying(playOn && to < steps);
    onStep(Math.max(0, Math.min(to, steps)));
  };
  useTimeout(() => go(step + 1, true), playing ? dwellMs : null, step);
  /** @param {{currentTarget: HTMLInputElement}} event */
  const scrub = (event) => go(event.currentTarget.valueAsNumber);
  const position = `Move ${step} of ${steps}`;
  return html`
    <div class="card replay-bar" role="group" aria-label="Replay">
      <${Button} kind="primary" icon=${playing ? "pause" : "play"}
        onClick=${() => go(step === steps ? 0 : step, !playing)}>
        ${playing ? "Pause" : step === steps ? "Replay" : "Play"}
      <//>
      <${Button} icon="previous" label="Previous move" aria-disabled=${step === 0} onClick=${() => go(step - 1)} />
      <${Button} icon="next" label="Next move" aria-disabled=${step === steps} onClick=${() => go(step + 1)} />
      <input type="range" aria-label="Move" aria-valuetext=${position} min="0" max=${steps} value=${step}
        onInput=${scrub} />
      <span class="hint">${position}</span>
    </div>`;
}
