/** Step, play and scrub. */

import { useTimeout } from "../lib/hooks.js";
import { html, useState } from "../lib/ui.js";
import { Button } from "./forms.js";

const SPEEDS = [1, 4, 16, 64, 256];
// Each step changes the address, which Safari allows about three times a second.
const SHORTEST_STEP_MS = 350;

/** @param {{step: number, steps: number, dwellMs: number, onStep: (step: number) => void}} props */
export function ReplayBar({ step, steps, dwellMs, onStep }) {
  const [playing, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);
  /** @type {(to: number, playOn?: boolean) => void} */
  const go = (to, playOn = false) => {
    setPlaying(playOn && to < steps);
    onStep(Math.max(0, Math.min(to, steps)));
  };
  const stride = Math.ceil((SHORTEST_STEP_MS * speed) / dwellMs);
  useTimeout(() => go(step + stride, true), playing ? (stride * dwellMs) / speed : null, step);
  const speeds = SPEEDS.filter((each) => each === 1 || each < steps);
  const faster = () => setSpeed(speeds[(speeds.indexOf(speed) + 1) % speeds.length]);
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
      ${speeds.length > 1 && html`<${Button} aria-label=${`Speed ${speed}×`} onClick=${faster}>${speed}×<//>`}
      <input type="range" aria-label="Move" aria-valuetext=${position} min="0" max=${steps} value=${step}
        onInput=${scrub} />
      <span class="hint">${position}</span>
    </div>`;
}
