/** Making a move: accept what is offered, build an offer, only talk, or walk away. */

import { Button, Card, classes, Form, html, Input, Notice, number, Select, useState } from "/static/kit.js";
import { isRange, Slider } from "./ranges.js";
import { bestDeal, figure, inPoints, worth } from "./rules.js";

/** @import { Deal, Entry, View } from "./rules.js" */
/** @typedef {{action: Entry["action"], deal?: Deal, message?: string}} Move */

const MESSAGE_LENGTH = 500;
const MOST_BUTTONS = 8;
const ROUNDING = 1e-9;

/**
 * @param {{view: View, isOwed: boolean, onMove: (move: Move) => boolean,
 *   draft: Partial<Move>, onDraft: (draft: Partial<Move>) => void}} props
 */
export function MoveForm({ view, isOwed, onMove, draft, onDraft }) {
  const { issues, points, offer, reserve } = view;
  const { deal: picked = {}, message = "" } = draft;
  /** @param {string} message */
  const setMessage = (message) => onDraft({ ...draft, message });
  const [doubted, setDoubted] = useState(
    /** @type {{action: Move["action"], round: number} | null} */ (null),
  );
  const deal = dealFrom(view, picked);
  const isLastWord = view.seat === "B" && view.round === view.rounds;
  const hasMoved = view.history.some(({ seat }) => seat === view.seat);
  const said = view.history.at(-1)?.message;

  /** @param {Move["action"]} action */
  function send(action) {
    if (isOwed && onMove({ action, message, ...(action === "propose" && { deal }) })) setMessage("");
    setDoubted(null);
  }
  /** @param {Deal} which */
  const isLoss = (which) => worth(points, which) < reserve - ROUNDING;
  /** @param {Move["action"]} action */
  const askFirst = (action) => setDoubted({ action, round: view.round });
  const asking = isOwed && doubted?.round === view.round ? doubted.action : null;
  const off = { disabled: !isOwed };

  return html`
    <${Card} class="bargain-form" title=${isOwed ? "Your move" : "Your next move"}
      hint=${`Round ${number(view.round)} of ${number(view.rounds)}. The small figures are your points.`}>
      ${isOwed && view.round === view.rounds && html`<${Notice} tone="warn">This is your last turn.${isLastWord && " Nobody moves after you."}<//>`}
      ${
        isOwed &&
        (offer || said) &&
        html`
        <div class="bargain-theirs" ref=${hasMoved ? bringIntoView : comeBackTo}>
          ${said && html`<p class="bargain-words" dir="auto">“${said}”</p>`}
          ${
            offer &&
            html`
            <div class="row">
              <p>Their offer gives you <b>${inPoints(worth(points, offer))}</b>${isLoss(offer) && ", less than no deal"}.${later(view, worth(points, offer))}</p>
              <${Button} icon="check" onClick=${() => (isLoss(offer) ? askFirst("accept") : send("accept"))}>Accept their offer<//>
            </div>`
          }
          ${
            asking === "accept" &&
            html`<${Question} yes="Accept anyway" onYes=${() => send("accept")} onNo=${() => setDoubted(null)}>
              No deal would give you more: ${inPoints(reserve)}.<//>`
          }
        </div>`
      }
      <${Form} onSubmit=${() => !isLastWord && send("propose")}>
        ${
          !isLastWord &&
          Object.keys(issues).map(
            (issue) => html`
              <${Choice} key=${issue} view=${view} issue=${issue} value=${deal[issue]}
                onChange=${(/** @type {string} */ option) => onDraft({ ...draft, deal: { ...deal, [issue]: option } })} />`,
          )
        }
        ${
          view.messages &&
          html`<${Input} as="textarea" rows="2" label="Message (optional)" maxlength=${MESSAGE_LENGTH}
            value=${message} onChange=${setMessage} />`
        }
        ${
          !isLastWord &&
          html`
          <div class=${classes("bargain-total", isLoss(deal) && "warn")}>
            <p role="status">
              Your offer gives you <b>${inPoints(worth(points, deal))}</b>
              <small>${isLoss(deal) ? "No deal gives you more" : "No deal gives you"}: ${figure(reserve)}</small>
            </p>
            <${Button} kind="primary" type="submit" ...${off}>Propose<//>
          </div>`
        }
        <div class="row">
          <${Button} ...${off} onClick=${() => send("reject")}>
            ${offer ? "Reject, with no offer" : message ? "Send only the message" : "Pass"}
          <//>
          <${Button} kind="danger" ...${off} onClick=${() => askFirst("walk_away")}>Walk away<//>
        </div>
        ${
          asking === "walk_away" &&
          html`<${Question} yes="Yes, walk away" onYes=${() => send("walk_away")} onNo=${() => setDoubted(null)}>
            This ends the match with no deal, and gives you ${inPoints(reserve)}.${later(view, reserve)}<//>`
        }
      <//>
    <//>`;
}

/**
 * What was picked, or else my last offer, or else my best deal.
 * @type {(view: View, picked: Deal) => Deal}
 */
function dealFrom({ seat, issues, points, history }, picked) {
  const isWhole = Object.entries(issues).every(([issue, options]) => options.includes(picked[issue]));
  if (isWhole) return Object.fromEntries(Object.keys(issues).map((issue) => [issue, picked[issue]]));
  return history.findLast((entry) => entry.deal && entry.seat === seat)?.deal ?? bestDeal(issues, points);
}

/** @type {(view: View, points: number) => string} */
const later = ({ discount, round, rounds }, points) =>
  discount < 1 && round > 1
    ? ` After the discount, that scores ${figure(points * discount ** ((round - 1) / rounds))} now.`
    : "";

/** @param {{view: View, issue: string, value: string, onChange: (option: string) => void}} props */
function Choice({ view, issue, value, onChange }) {
  const [options, points, theirs] = [view.issues[issue], view.points[issue], view.offer?.[issue]];
  if (isRange(options))
    return html`<${Slider} view=${view} issue=${issue} value=${value} onChange=${onChange} />`;
  if (options.length > MOST_BUTTONS) {
    const labelled = options.map((option) => [
      option,
      `${option} (${inPoints(points[option])}${option === theirs ? ", their offer" : ""})`,
    ]);
    return html`<${Select} label=${issue} options=${labelled} value=${value} onChange=${onChange} />`;
  }
  return html`
    <fieldset class="bargain-choice">
      <legend><bdi>${issue}</bdi></legend>
      <div>
        ${options.map(
          (option) => html`
            <label>
              <input type="radio" name=${`issue ${issue}`} checked=${option === value} onChange=${() => onChange(option)} />
              <bdi>${option}</bdi>
              <small>${figure(points[option])}${option === theirs && html` <b>· theirs</b>`}</small>
            </label>`,
        )}
      </div>
    </fieldset>`;
}

/** @param {{yes: string, onYes: () => void, onNo: () => void, children: unknown}} props */
const Question = ({ yes, onYes, onNo, children }) => html`
  <div class="bargain-question warn" role="alert" ref=${bringIntoView}>
    <p>${children}</p>
    <div class="row">
      <${Button} kind="danger" onClick=${onYes}>${yes}<//>
      <${Button} onClick=${onNo}>Keep negotiating<//>
    </div>
  </div>`;

/** @param {HTMLElement | null} element */
const bringIntoView = (element) => element?.scrollIntoView({ block: "nearest" });

/**
 * Whoever has not yet scrolled this far is still reading their brief.
 * @param {HTMLElement | null} element
 */
const comeBackTo = (element) =>
  element && element.getBoundingClientRect().top < innerHeight / 2 && bringIntoView(element);
