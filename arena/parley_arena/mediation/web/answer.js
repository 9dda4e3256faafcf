/** One person's answer: their words, and their row of the grid to correct and confirm. */

import { Badge } from "/static/components/badges.js";
import { Button, Checkbox, Form, Input, TextArea } from "/static/components/forms.js";
import { Icon } from "/static/components/icons.js";
import { Card } from "/static/components/layout.js";
import { Notice, Problem } from "/static/components/states.js";
import { demand, money, wishesOf } from "/static/games/council/wording.js";
import { moment, sentence } from "/static/lib/format.js";
import { useAction } from "/static/lib/requests.js";
import { classes, html, useRef, useState } from "/static/lib/ui.js";

/** @import { Answer, Cell, Option, OwnRow, Poll } from "./types.js" */
/** @typedef {(answer: Partial<Answer>) => Promise<void>} Save */

const WORDS = {
  rows: 3,
  maxlength: 4000,
  dir: "auto",
  placeholder: "£30 max. Allergic to peanuts. Can't do Friday.",
};
const TONES = { met: "good", violated: "bad", unknown: "warn" };

/** @param {{poll: Poll, save: Save}} props */
export function NewAnswer({ poll: { provider, expires_at, is_organiser, rows }, save }) {
  const [[name, words], setTyped] = useState(["", ""]);
  const send = useAction(async () => {
    if (rows.some(({ answer }) => answer.name.toLowerCase() === name.trim().toLowerCase())) {
      throw new Error(`${name.trim()} has an answer already; change it there`);
    }
    await save({ name, words });
    setTyped(["", ""]);
  });
  const kept = `kept ${expires_at ? `until ${moment(expires_at)}` : "until the poll is deleted"}`;
  return html`
    <${Card} title=${is_organiser ? "Add an answer" : "Your answer"}
      hint=${`Nobody else in the group sees these words. They are ${kept}${provider ? `, and sent to ${provider} to be read` : ""}.`}>
      <${Form} onSubmit=${send.run}>
        <${Input} label="Name" maxlength="200" required value=${name} onChange=${(/** @type {string} */ each) => setTyped([each, words])} />
        <${TextArea} label="What do you need?" ...${WORDS} hint="Or leave this empty, and just tap." value=${words}
          onChange=${(/** @type {string} */ each) => setTyped([name, each])} />
        <${Problem} error=${send.error} />
        <div><${Button} kind="primary" type="submit" busy=${send.busy}>Next: check the row<//></div>
      <//>
    <//>`;
}

/** @param {{poll: Poll, row: OwnRow, save: Save}} props */
export function OwnAnswer({ poll: { choices, is_organiser }, row, save }) {
  const { answer, constraints, basis, is_confirmed } = row;
  const [typed, setTyped] = useState(/** @type {string | null} */ (null));
  // Each change builds on the last one sent, so a quick second tap does not undo the first.
  const latest = useRef(answer);
  const change = useAction(async (/** @type {Partial<Answer>} */ fields) => {
    latest.current = { ...latest.current, ...fields };
    await save(latest.current);
  });
  if (!change.busy) latest.current = answer;
  const isEdited = typed !== null && typed !== answer.words;
  const currency = choices.currency ?? constraints.currency;
  const understood = wishesOf({ ...constraints, corrections: {} }, currency);
  const cells = new Map(row.cells.map((cell) => [cell.key, cell]));
  /** @type {(key: string, suits: boolean) => void} */
  const tap = (key, suits) =>
    change.run({ taps: { ...latest.current.taps, [key]: { suits, basis: basis[key] } } });
  const guesses = Map.groupBy(constraints.guesses ?? [], ({ clause }) => clause);

  return html`
    <${Card} class="own-answer" title=${answer.name}
      actions=${is_confirmed && html`<${Badge} tone="good" icon="check">Confirmed<//>`}>
      <${Form} onSubmit=${() => change.run({ words: typed ?? answer.words, small_talk: [] })}>
        <${TextArea} label="What do you need?" ...${WORDS} value=${typed ?? answer.words} onChange=${setTyped}
          hint=${understood.length > 0 && `Understood: ${understood.join(" · ")}`} />
        ${isEdited && html`<div><${Button} kind="primary" type="submit" busy=${change.busy}>Read it again<//></div>`}
      <//>
      ${row.notice && html`<${Notice}>${sentence(row.notice)}<//>`}
      ${[...guesses].map(
        ([clause, guessed]) => html`
            <div class="guess">
              <p>
                <b>${guessed.map(({ constraint, term }) => demand(constraint, term, null)).join(" · ")}</b>
                <small class="hint">A guess, from <q dir="auto">${clause}</q></small>
              </p>
              <${Button} onClick=${() => change.run({ small_talk: [...latest.current.small_talk, clause] })}>Just small talk<//>
            </div>`,
      )}
      ${choices.issues.map(
        ({ name, options }) => html`
          <div class="suits" role="group" aria-label=${name}>
            <h3><bdi>${name}</bdi></h3>
            ${options.map((option) => html`<${Suits} option=${option} cell=${cells.get(option.key ?? "")} currency=${currency} onTap=${tap} />`)}
          </div>`,
      )}
      ${
        !is_confirmed &&
        row.question &&
        html`<${Notice} tone="warn"><p dir="auto">${row.question}</p>
          <p class="hint">Tap or reword whatever is wrong. Confirming says that the rest asks nothing.</p><//>`
      }
      ${
        !is_organiser &&
        html`<${Checkbox} label="Let the others see my words and needs" value=${answer.is_shared}
          onChange=${(/** @type {boolean} */ is_shared) => change.run({ is_shared })} />`
      }
      <${Problem} error=${change.error} />
      ${
        !is_confirmed &&
        html`<div><${Button} kind="primary" icon="check" busy=${change.busy} disabled=${isEdited}
          onClick=${() => change.run({ confirmed: basis })}>Confirm this row<//></div>`
      }
    <//>`;
}

/** @param {{option: Option, cell: Cell, currency: string | null, onTap: (key: string, suits: boolean) => void}} props */
function Suits({ option: { name, cost, tags = [] }, cell, currency, onTap }) {
  const { key, verdict, reason, can_correct, is_asked_again } = cell;
  const facts = [cost != null && money(cost, currency), ...tags].filter(Boolean).join(", ");
  /** @param {boolean} suits */
  const choice = (suits) => html`
    <button type="button" aria-pressed=${verdict === (suits ? "met" : "violated")} disabled=${!can_correct}
      onClick=${() => onTap(key, suits)}><${Icon} name=${suits ? "check" : "cross"} />${suits ? "Yes" : "No"}</button>`;
  return html`
    <div class=${classes("answer", TONES[verdict])} role="group" aria-label=${name}>
      <p>
        <b><bdi>${name}</bdi> ${is_asked_again && html`<${Badge} tone="warn">Check again<//>`}</b>
        ${facts && html`<small class="muted" dir="auto">${facts}</small>`}
        <small dir="auto">${verdict === "unknown" && html`<b>Can't tell. </b>`}${sentence(reason)}</small>
      </p>
      ${choice(true)}${choice(false)}
    </div>`;
}
