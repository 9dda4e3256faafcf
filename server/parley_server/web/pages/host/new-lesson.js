/** The short form that creates a lesson: people, in pairs, in timed rounds. */

import { Button, Checkbox, Form, Input, Select } from "../../components/forms.js";
import { Card, PageHeader } from "../../components/layout.js";
import { Loaded, Problem } from "../../components/states.js";
import { post } from "../../lib/api.js";
import { binder } from "../../lib/editing.js";
import { sentence, words } from "../../lib/format.js";
import { consolePage } from "../../lib/links.js";
import { useAction, useResource } from "../../lib/requests.js";
import { html, useState } from "../../lib/ui.js";
import { Rules } from "./rules.js";
import { ScenarioField } from "./scenario.js";
import { BLANK, ruleSetOf, settingsOf } from "./settings.js";

/** @import { Catalog, RuleSet } from "../../lib/types.js" */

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
  const [draft, setDraft] = useState(() => ({ ...BLANK, id: newCode(), game: ruleSets[0].name }));
  const [minutes, setMinutes] = useState("20");
  const bind = binder(draft, setDraft);
  const ruleSet = ruleSetOf(draft, catalog);
  const create = useAction(async () => {
    /** @type {any} */
    const typed = settingsOf({ ...draft, format: "pairs", people: true }, catalog);
    const settings = { ...typed, round_minutes: Number(minutes), hold_open: true };
    const { id } = await post("/api/tournaments", withoutCaseName(settings, ruleSet, ruleSets), { token });
    location.replace(consolePage(id));
  });
  return html`
    <${Form} onSubmit=${create.run}>
      <${Card} title="The case">
        <${Input} label="Title" maxlength="200" required hint="Shown to everyone." ...${bind("title")} />
        <${Select} label="Game" hint=${sentence(ruleSet.summary)} value=${draft.game}
          onChange=${(/** @type {string} */ game) => setDraft({ ...draft, game, rules: {} })}
          options=${ruleSets.map(({ name }) => [name, words(name)])} />
        <${ScenarioField} game=${draft.game} token=${token} onChange=${bind("scenario").onChange} />
        <details class="more">
          <summary>Change the game’s rules</summary>
          <${Rules} ruleSet=${ruleSet} ...${bind("rules")} />
        </details>
      <//>
      <${Card} title="The room">
        <div class="fields">
          <${Input} label="Code" required autocapitalize="off" pattern="[A-Za-z0-9][A-Za-z0-9_\\-]{0,63}"
            hint="It ends the link that students type." ...${bind("id")} />
          <${Input} label="Minutes a round" type="number" min="0.5" max="600" step="any" required
            hint="You can add time, or call it sooner." value=${minutes} onChange=${setMinutes} />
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

/**
 * A teacher's own scenario keeps the rules of a built-in case, and must not be shown under its name.
 * @type {(settings: any, chosen: RuleSet, ruleSets: RuleSet[]) => object}
 */
function withoutCaseName(settings, chosen, ruleSets) {
  const plain = ruleSets.find(({ game, own_scenario }) => game === chosen.game && !own_scenario);
  if (!(settings.scenario && chosen.own_scenario && plain)) return settings;
  return { ...settings, game: plain.name, rules: { ...chosen.rules, ...settings.rules } };
}
