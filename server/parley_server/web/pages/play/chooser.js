/** Choosing the rules and an opponent. */

import { Button, Form, Select } from "../../components/forms.js";
import { Card } from "../../components/layout.js";
import { Paragraphs } from "../../components/rules.js";
import { words } from "../../lib/format.js";
import { useStored } from "../../lib/hooks.js";
import { useResource } from "../../lib/requests.js";
import { html } from "../../lib/ui.js";

/** @typedef {{game: string, against: string, seat: string}} Wish */

/** @param {{catalog: import("../../lib/types.js").Catalog, onChoose: (wish: Wish) => void}} props */
export function Chooser({ catalog, onChoose }) {
  const [last, remember] = useStored("play.wish", { game: "challenge", against: "", seat: "" });
  const ruleSets = catalog.rule_sets;
  const ruleSet = ruleSets.find(({ name }) => name === last.game) ?? ruleSets[0];
  const hasKey = useResource(ruleSet.model_bots.length ? "/api/council" : null).data?.has_model;
  const bots = ruleSet.bots.filter((bot) => hasKey || !ruleSet.model_bots.includes(bot));
  const against = bots.includes(last.against) ? last.against : (ruleSet.house.party ?? bots[0]);
  const seats = Object.keys(ruleSet.seats);
  const wish = { game: ruleSet.name, against, seat: seats.includes(last.seat) ? last.seat : seats[0] };
  return html`
    <div class="columns">
      <${Card} title="Take a seat">
        <${Form} onSubmit=${() => onChoose(wish)}>
          <${Select} label="Rules" hint=${`${ruleSet.summary}.`} value=${wish.game}
            options=${ruleSets.map(({ name }) => [name, words(name)])}
            onChange=${(/** @type {string} */ game) => remember({ ...wish, game })} />
          <${Select} label="Opponent" value=${against} options=${bots}
            onChange=${(/** @type {string} */ bot) => remember({ ...wish, against: bot })} />
          <${Select} label="Your seat" value=${wish.seat} options=${seats}
            onChange=${(/** @type {string} */ seat) => remember({ ...wish, seat })} />
          <div><${Button} kind="primary" type="submit">Start the match<//></div>
        <//>
      <//>
      <${Card} title="How it goes">
        <${Paragraphs} text=${ruleSet.description} />
      <//>
    </div>`;
}
