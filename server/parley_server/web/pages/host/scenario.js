/** Choosing a scenario's files, and checking what the server read in them. */

import { Button, Field } from "../../components/forms.js";
import { Loading, Notice, Problem } from "../../components/states.js";
import { useGame } from "../../games/modules.js";
import { post } from "../../lib/api.js";
import { plural } from "../../lib/format.js";
import { useAction } from "../../lib/requests.js";
import { html, useEffect, useRef, useState } from "../../lib/ui.js";

/** @typedef {{scenario: unknown, count: number, first: unknown, game: string}} Reading */

/**
 * Until the chosen files have been read, the form round it can't be sent.
 * @param {{game: string, token: string, onChange: (scenario: unknown) => void}} props
 */
export function ScenarioField({ game, token, onChange }) {
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  const latest = useRef({ onChange, tries: 0 });
  latest.current.onChange = onChange;
  const [reading, setReading] = useState(/** @type {Reading | null} */ (null));

  const read = useAction(async () => {
    const input = /** @type {HTMLInputElement} */ (picker.current);
    const [chosen, attempt] = [[...(input.files ?? [])], ++latest.current.tries];
    setReading(null);
    input.setCustomValidity(chosen.length ? "Choose a file that can be read, or remove this one." : "");
    if (chosen.length === 0) return latest.current.onChange(null);
    const files = Object.fromEntries(
      await Promise.all(chosen.map(async (file) => [file.name, await inBase64(file)])),
    );
    /** @type {Reading} */
    const reply = await post("/api/scenarios", { game, files }, { token });
    if (attempt !== latest.current.tries) return;
    input.setCustomValidity("");
    setReading(reply);
    latest.current.onChange(reply.scenario);
  });
  useEffect(() => void read.run(), [game]);
  function remove() {
    if (picker.current) picker.current.value = "";
    read.run();
  }

  /** @param {object} ties */
  const control = (ties) =>
    html`<input type="file" multiple ref=${picker} onChange=${read.run} ...${ties} />`;
  return html`
    <${Field} label="Your own scenario (optional)"
      hint="Such as a point sheet in CSV or .xlsx. It takes the place of the game’s own, and stays secret until the end.">
      ${control}
    <//>
    ${read.busy && html`<${Loading}>Reading…<//>`}
    <${Problem} error=${read.error} />
    ${
      reading &&
      html`
        <${Notice} tone="good">Read ${plural(reading.count, "scenario")}.<//>
        <details class="more">
          <summary>Check what was read${reading.count > 1 && " in the first"} (shows both sides’ secrets)</summary>
          <${Preview} reading=${reading} />
        </details>`
    }
    ${(reading || read.error) && html`<div><${Button} onClick=${remove}>Remove the file<//></div>`}`;
}

/** @param {{reading: Reading}} props */
function Preview({ reading }) {
  const game = useGame(reading.game);
  return game && html`<${game.ScenarioView} scenario=${reading.first} />`;
}

/** @type {(file: File) => Promise<string>} */
const inBase64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} has changed or moved; choose it again`));
    reader.readAsDataURL(file);
  });
