/** The short form that creates a lesson: people, in pairs, with long clocks. */

import { Button, Checkbox, Form, Input, Select } from "../../components/forms.js";
import { Card, PageHeader } from "../../components/layout.js";
import { Loaded, Problem } from "../../components/states.js";
import { post } from "../../lib/api.js";
import { binder } from "../../lib/editing.js";
import { sentence, words } from "../../lib/format.js";
import { consolePage } from "../../lib/links.js";
import { useAction, useResource } from "../../lib/requests.js";
import { html, useState } from "../../lib/ui.js";
import { ScenarioField } from "./scenario.js";

/** @import { Catalog } from "../../lib/types.js" */

/** Without those that are mistaken for one another on a wall, and without vowels, so that they spell nothing. */
const LETTERS = "bcdfghjkmnpqrstvwxz";

const newCode = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(4)), (byte) => LETTERS[byte % LETTERS.length]).join("");

/** @param {{token: string}} props */
export const NewLesson = ({ token }) => html`
  <div class="narrow stack">
    <${PageHeader} title="New lesson" above=${html`<a href="/host">Host</a>`}
      below="Students join on their phones and negotiate in pairs. Then you show the debrief." />
    <${Loaded} resource=${useResource("/api/catalog")}>
      ${(/** @type {Catalog} */ catalog) => html`<${LessonForm} catalog=${catalog} token=${token} />`}
    <//>
  </div>`;

/** @param {{catalog: Catalog, token: string}} props */
function LessonForm({ catalog, token }) {
  const ruleSets = catalog.rule_sets
    .filter(({ seats }) => Object.keys(seats).length === 2)
    .toSorted((a, b) => +b.own_scenario - +a.own_scenario);
  const [draft, setDraft] = useState(() => ({
    title: "",
    id: newCode(),
    game: ruleSets[0]?.name,
    minutes: "10",
    blind: false,
  }));
  const [scenario, setScenario] = useState(/** @type {unknown} */ (null));
  const bind = binder(draft, setDraft);
  const ruleSet = ruleSets.find(({ name }) => name === draft.game);
  const create = useAction(async () => {
    const { minutes, ...chosen } = draft;
    const settings = {
      ...chosen,
      scenario,
      move_seconds: 60 * Number(minutes),
      format: "pairs",
      people: true,
      hold_open: true,
    };
    location.replace(consolePage((await post("/api/tournaments", settings, { token })).id));
  });
  return html`
    <${Form} onSubmit=${create.run}>
      <${Card} title="The case">
        <${Input} label="Title" maxlength="200" required hint="Shown to everyone." ...${bind("title")} />
        <${Select} label="Game" hint=${ruleSet && sentence(ruleSet.summary)} ...${bind("game")}
          options=${ruleSets.map(({ name }) => [name, words(name)])} />
        <${ScenarioField} game=${draft.game} token=${token} onChange=${setScenario} />
      <//>
      <${Card} title="The room">
        <div class="fields">
          <${Input} label="Code" required autocapitalize="off" pattern="[A-Za-z0-9][A-Za-z0-9_\\-]{0,63}"
            hint="It ends the link that students type." ...${bind("id")} />
          <${Input} label="Minutes for each move" type="number" min="0.5" max="1440" step="any" required
            hint="You can call time sooner." ...${bind("minutes")} />
        </div>
        <${Checkbox} label="Blind" ...${bind("blind")}
          hint="Students aren’t told who their partner is, and can’t watch other pairs at play." />
      <//>
      <${Problem} error=${create.error} />
      <div class="form-actions">
        <${Button} href="/host">Cancel<//>
        <${Button} kind="primary" type="submit" busy=${create.busy}>Create the lesson<//>
      </div>
    <//>`;
}
