/** The dialog that begins another round, with the same roles or swapped ones, and the same case or a new one. */

import { Dialog } from "../../components/dialog.js";
import { Button, Checkbox, Form, Select } from "../../components/forms.js";
import { Notice, Problem } from "../../components/states.js";
import { plural, words } from "../../lib/format.js";
import { useAction, useResource } from "../../lib/requests.js";
import { html, useState } from "../../lib/ui.js";
import { ScenarioField } from "./scenario.js";

/** @import { Catalog } from "../../lib/types.js" */

const [SAME, OWN] = [":same", ":own"];

/** @param {{desk: import("./desk.js").Desk, round: import("../../lib/lessons.js").Round, onClose: () => void}} props */
export function NextRound({ desk: { tournament, token, perform }, round, onClose }) {
  const { live, seats, debriefed_rounds } = tournament;
  // Fixed on opening, so that a second console can't make this dialog begin a round too many.
  const [number] = useState(round.number + 1);
  /** @type {Catalog["rule_sets"]} */
  const ruleSets = useResource("/api/catalog").data?.rule_sets ?? [];
  const game = ruleSets.find(({ name }) => name === tournament.game)?.game;
  const builtIn = round.is_drawn ? [] : ruleSets.filter((each) => each.game === game && each.own_scenario);
  const isSpent = !round.is_drawn && debriefed_rounds === round.number;
  const cases = [
    ...(isSpent ? [] : [[SAME, round.is_drawn ? "A fresh draw" : "The same case"]]),
    [OWN, "Another case of your own"],
    ...builtIn.map(({ name }) => [name, `${words(name)}, freshly drawn`]),
  ];
  const [choice, choose] = useState(cases[0][0]);
  const [scenario, setScenario] = useState(/** @type {unknown} */ (null));
  const [swap, setSwap] = useState(false);
  const begin = useAction(async () => {
    if (choice === OWN && !scenario) throw new Error("give the new case first");
    const source = choice === OWN ? { scenario } : choice === SAME ? {} : { game: choice };
    await perform({ route: "pair-again", body: { round: number, swap, ...source } });
    onClose();
  });
  return html`
    <${Dialog} title=${`Start round ${number}?`} onClose=${onClose}>
      <${Form} onSubmit=${begin.run}>
        <p>
          Everyone gets a new partner, as far as there is one.
          ${live > 0 && ` ${plural(live, "match in play ends", "matches in play end")} with no deal.`}
        </p>
        ${new Set(Object.values(seats)).size === 1 && html`<${Checkbox} label="Swap roles" value=${swap} onChange=${setSwap} />`}
        <${Select} label="Case" options=${cases} value=${choice} onChange=${choose}
          hint=${isSpent && "The class has seen both sides of the last one."} />
        ${choice === OWN && html`<${ScenarioField} game=${tournament.game} token=${token} onChange=${setScenario} />`}
        ${swap && choice === SAME && !round.is_drawn && html`<${Notice} tone="warn">Everyone will then know their partner’s points.<//>`}
        <${Problem} error=${begin.error} />
        <div class="form-actions">
          <${Button} onClick=${onClose}>Cancel<//>
          <${Button} kind=${live ? "danger" : "primary"} type="submit" busy=${begin.busy}>Pair again<//>
        </div>
      <//>
    <//>`;
}
