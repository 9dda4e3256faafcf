/** The form that creates a tournament. */

import { Button, Checkbox, Form, Input, Select, TextArea } from "../../components/forms.js";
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
import { BLANK, idOf, relevant, ruleSetOf, settingsOf } from "./settings.js";
import { SandboxWarning } from "./uploads.js";

/** @import { Editor } from "../../lib/editing.js" */
/** @import { Catalog } from "../../lib/types.js" */
/** @typedef {Editor<import("./settings.js").Draft> & {catalog: Catalog, token: string}} Section */

const SECONDS = { type: "number", min: 0, step: "any" };

/** @param {{token: string}} props */
export function NewTournament({ token }) {
  const [draft, setDraft] = useState(BLANK);
  const create = useAction(async (/** @type {Catalog} */ catalog) => {
    const { id } = await post("/api/tournaments", settingsOf(draft, catalog), { token });
    location.replace(consolePage(id));
  });
  /** @param {Catalog} catalog */
  function form(catalog) {
    const section = { value: draft, onChange: setDraft, catalog, token };
    return html`
      <${Form} onSubmit=${() => create.run(catalog)}>
        <div class="columns">
          ${[Basics, Schedule, Entry, Clocks].map((Part) => html`<${Part} ...${section} />`)}
        </div>
        <details class="card rules-card">
          <summary>Change the game's rules</summary>
          <${Rules} ruleSet=${ruleSetOf(draft, catalog)} ...${binder(draft, setDraft)("rules")} />
        </details>
        <${Problem} error=${create.error} />
        <div class="form-actions">
          <${Button} href="/host">Cancel<//>
          <${Button} kind="primary" type="submit" busy=${create.busy}>Create the tournament<//>
        </div>
      <//>`;
  }
  return html`
    <${PageHeader} title="New tournament" above=${html`<a href="/host">Host</a>`}
      below="These settings are fixed once it is created. The roster comes next, and nothing plays until you start it." />
    <div class="settings"><${Loaded} resource=${useResource("/api/catalog")}>${form}<//></div>`;
}

/** @param {Section} props */
function Basics({ value: draft, onChange, catalog, token }) {
  const bind = binder(draft, onChange);
  const ruleSet = ruleSetOf(draft, catalog);
  return html`
    <${Card} title="The event">
      <div class="fields roomy">
        <${Input} label="Title" maxlength="200" hint="Shown to everyone." ...${bind("title")} />
        <${Input} label="Short name" ...${bind("id")} value=${idOf(draft)} required autocapitalize="off"
          pattern="[A-Za-z0-9][A-Za-z0-9_\\-]{0,63}" hint="For links and commands: letters, digits and dashes." />
      </div>
      <${Select} label="Game" hint=${sentence(ruleSet.summary)} value=${ruleSet.name}
        options=${catalog.rule_sets.map(({ name }) => [name, words(name)])}
        onChange=${(/** @type {string} */ game) => onChange({ ...draft, game, rules: {}, house: [] })} />
      <${ScenarioField} game=${ruleSet.name} token=${token} onChange=${bind("scenario").onChange} />
    <//>`;
}

/** @param {Section} props */
function Schedule({ value: draft, onChange, catalog }) {
  const [bind, uses] = [binder(draft, onChange), relevant(draft, catalog)];
  const format = catalog.formats.find(({ name }) => name === draft.format);
  return html`
    <${Card} title="Who plays whom">
      <${Select} label="Format" hint=${format && sentence(format.summary)} ...${bind("format")}
        options=${catalog.formats.map(({ name }) => [name, words(name)])} />
      ${
        uses.challengers &&
        html`<${TextArea} label="Challengers" hint="One name on each line." required ...${bind("challengers")} />`
      }
      ${
        uses.ladder &&
        html`
          <div class="fields roomy">
            <${Input} label="Closes at" type="datetime-local" ...${bind("closes_at")}
              hint="In this computer's time zone. Empty, it runs until you end it." />
            <${Input} label="Matches for each version" type="number" min="1" required ...${bind("ladder_matches")}
              hint="After these it plays only those who need more." />
            <${Input} label="New versions a day" type="number" min="0" required ...${bind("uploads_per_day")}
              hint="Of each entrant's upload or prompt." />
          </div>`
      }
      ${
        (uses.schedule || uses.ladder) &&
        html`
          <div class="fields roomy">
            <${Input} label=${uses.ladder ? "Matches for each pair of finalists" : "Matches for each pair"} type="number" min="1" required ...${bind("matches_per_pair")}
              hint="More matches leave less to luck." />
            <${Input} label="Finalists" type="number" min="0" required ...${bind("finalists")}
              hint="The best few play a final, which blunts entries made to help a friend. 0 for none." />
          </div>`
      }
    <//>`;
}

/** @param {Section} props */
function Entry({ value: draft, onChange, catalog, token }) {
  const bind = binder(draft, onChange);
  /** @param {string} bot */
  const enter = (bot) => (/** @type {boolean} */ enters) =>
    onChange({
      ...draft,
      house: enters ? [...draft.house, bot] : draft.house.filter((each) => each !== bot),
    });
  return html`
    <${Card} title="Who may enter">
      <${Checkbox} label="Roster only" ...${bind("closed")}
        hint="Nobody can join without a token from you. Uploading a roster turns this on." />
      ${
        !draft.closed &&
        !draft.people &&
        html`
          <div class="fields roomy">
            <${Input} label="Entry code" maxlength="200" hint="If set, strangers need it to sign up." ...${bind("entry_code")} />
            <${Input} label="Names for one token" type="number" min="1" required ...${bind("names_per_token")} />
          </div>`
      }
      <${Checkbox} label="Accept prompts" ...${bind("prompts")}
        hint="Entrants may write a strategy in plain words. It is played on your model key, up to a cap that you set." />
      ${draft.prompts && html`<${Input} label="Characters in a prompt" type="number" min="1" required ...${bind("prompt_length")} />`}
      <${Checkbox} label="Accept people" ...${bind("people")}
        hint="They join by a link, and play in their browsers." />
      <${Checkbox} label="Accept uploads" ...${bind("uploads")}
        hint="Entrants may hand in a program. The server runs each in a sandbox, so they keep nothing connected." />
      ${draft.uploads && html`<${SandboxWarning} token=${token} />`}
      <${Checkbox} label="Blind" ...${bind("blind")}
        hint="Bots aren't told whom they face, and spectators see a match only once it is over." />
      <fieldset>
        <legend>House bots that take part</legend>
        <div class="fields">
          ${ruleSetOf(draft, catalog).bots.map(
            (bot) =>
              html`<${Checkbox} key=${bot} label=${bot} value=${draft.house.includes(bot)} onChange=${enter(bot)} />`,
          )}
        </div>
      </fieldset>
    <//>`;
}

/** @param {Section} props */
function Clocks({ value: draft, onChange }) {
  const bind = binder(draft, onChange);
  return html`
    <${Card} title="Clocks">
      <div class="fields roomy">
        <${Input} label="Seconds for each move" ...${SECONDS} min="0.001" placeholder=${draft.people ? 600 : 10} ...${bind("move_seconds")}
          hint="Two late moves in a row forfeit the match." />
        <${Input} label="Spare seconds in each match" ...${SECONDS} required ...${bind("bank_seconds")}
          hint="Absorbs lag. 30 suits a room on Wi-Fi." />
        <${Input} label="Seconds to wait for a lost bot" ...${SECONDS} placeholder="Three moves' worth"
          ...${bind("absent_seconds")} hint="After that it forfeits what it has not played." />
        <${Input} label="Seconds between moves" ...${SECONDS} max="60" required ...${bind("pace_seconds")}
          hint="Slows play for an audience. 0 is full speed." />
        <${Input} label="Most matches at once" type="number" min="1" max="10000" required ...${bind("concurrency")} />
      </div>
    <//>`;
}
