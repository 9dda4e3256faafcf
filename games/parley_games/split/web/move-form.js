/** Making a move: accept what is offered, or choose what to keep. */

import { Button, Card, Form, html, Input, Notice, number, percent, plural, score } from "/static/kit.js";
import { Glyph } from "./glyphs.js";
import { inWords, wanted, worth } from "./rules.js";

/** @import { Bundle, Entry, Rules, Seat } from "./rules.js" */

/**
 * @typedef {{seat: Seat, pool: Bundle, values: Bundle, round: number, rounds: number, no_deal: number,
 *   offer: Bundle | null, history: Entry[], rules: Rules}} View
 * @typedef {{action: Entry["action"], keep?: Bundle, message?: string}} Move
 */

const MESSAGE_LENGTH = 500;

/**
 * @param {{view: View, isOwed: boolean, onMove: (move: Move) => boolean,
 *   draft: Partial<Move>, onDraft: (draft: Partial<Move>) => void}} props
 */
export function MoveForm({ view, isOwed, onMove, draft, onDraft }) {
  const { pool, values, offer, rules } = view;
  const lastClaim = view.history.findLast(({ seat, keep }) => keep && seat === view.seat)?.keep;
  const { keep = lastClaim ?? wanted(values, pool), message = "" } = draft;
  /** @param {string} message */
  const setMessage = (message) => onDraft({ ...draft, message });
  const isLastWord = view.seat === "B" && view.round === view.rounds;

  /** @param {Move} move */
  const send = (move) => isOwed && onMove({ ...move, message }) && setMessage("");
  /** @param {Bundle} bundle */
  const points = (bundle) => plural(worth(values, bundle), "point");
  // `aria-disabled` rather than `disabled`, so that the keyboard's focus survives the bot's turn.
  const waiting = { "aria-disabled": !isOwed };

  return html`
    <${Card} class="move-form" title=${isOwed ? "Your move" : "Your next move"} hint=${stakes(view)}>
      ${isOwed && view.round === view.rounds && html`<${Notice} tone="warn">This is your last turn.<//>`}
      <${Form} onSubmit=${() => !isLastWord && send({ action: "propose", keep })}>
        ${
          !isLastWord &&
          html`
          <fieldset class="claims">
            <legend class="unseen">What you keep</legend>
            ${Object.keys(pool).map(
              (item) => html`
                <${Claim} item=${item} view=${view} count=${keep[item]}
                  onChange=${(/** @type {number} */ count) => onDraft({ ...draft, keep: { ...keep, [item]: count } })} />`,
            )}
          </fieldset>`
        }
        ${
          rules.messages &&
          html`<${Input} label="Message (optional)" maxlength=${MESSAGE_LENGTH} autocomplete="off"
            value=${message} onChange=${setMessage} />`
        }
        <div class="row">
          ${!isLastWord && html`<${Button} kind="primary" type="submit" ...${waiting}>Propose, keeping ${points(keep)}<//>`}
          ${
            offer &&
            html`<${Button} icon="check" title=${`You get ${inWords(offer)}`} ...${waiting}
              onClick=${() => send({ action: "accept" })}>Accept ${points(offer)}<//>`
          }
          <${Button} kind="quiet" ...${waiting} onClick=${() => send({ action: "reject" })}>
            ${offer ? "Reject" : "Pass"}
          <//>
        </div>
      <//>
    <//>`;
}

/** @param {{item: string, view: View, count: number, onChange: (count: number) => void}} props */
const Claim = ({ item, view: { pool, values }, count, onChange }) => html`
  <label class="claim">
    <span><${Glyph} item=${item} /> <b>${item}</b> <small class="hint">${number(values[item])} each</small></span>
    <input type="range" aria-label=${`${item} to keep`} min="0" max=${pool[item]} value=${count}
      onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ event) => onChange(event.currentTarget.valueAsNumber)} />
    <span class="hint">Keep <b>${count}</b> of ${pool[item]}</span>
  </label>`;

/** @param {View} view */
function stakes({ rules, no_deal }) {
  const scoring =
    rules.scoring === "share" ? "You score the share of your points that you get" : "You score your points";
  const sudden = `From round ${rules.end_from_round}, each round has a ${percent(rules.end_chance)} chance of being the last.`;
  return `${scoring}; no deal scores ${score(no_deal, 2)}. ${rules.end_chance ? sudden : ""}`;
}
