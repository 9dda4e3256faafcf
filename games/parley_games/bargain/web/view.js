/** A match of `bargain`. */

import { Card, Empty, html, Notice } from "/static/kit.js";
import { Conversation } from "./conversation.js";
import { Offers } from "./offers.js";
import { Reveal } from "./reveal.js";
import { figure, inPoints, roleOf } from "./rules.js";

/** @import { BargainMatch, View } from "./rules.js" */

export const stylesheet = ["view.css", "move-form.css"].map((name) => new URL(name, import.meta.url));

const IS_WIDE = matchMedia("(width >= 62rem)").matches;

/**
 * @param {object} props
 * @param {BargainMatch} props.match
 * @param {import("./reveal.js").Analysis | null} [props.analysis]
 * @param {boolean} [props.compact]
 * @param {View} [props.own]
 * @param {import("/static/lib/ui.js").Children} [props.children] Shown under the offers.
 */
export default function BargainView({ match, analysis, compact, own, children }) {
  const { scenario } = match;
  const offers = html`<${Offers} match=${match} points=${scenario?.points ?? (own ? { [own.seat]: own.points } : {})} />`;
  if (compact)
    return html`<div class="bargain compact">${offers}<${Conversation} match=${match} brief /></div>`;
  return html`
    <div class="bargain full">
      ${own && !scenario && html`<${Brief} view=${own} />`}
      <div class="stack bargain-main"><div class="card">${offers}</div>${children}</div>
      <${Card} class="bargain-talk" title="Conversation">
        ${match.history.length === 0 && html`<${Empty} title="No moves">${!match.ending && `${roleOf(match.setup, "A")} opens.`}<//>`}
        <${Conversation} match=${match} />
      <//>
      ${scenario ? html`<${Reveal} match=${match} scenario=${scenario} analysis=${analysis} />` : !own && html`<${StillSecret} match=${match} />`}
    </div>`;
}

/**
 * On a phone it folds away after the first move, or every offer would arrive below it.
 * @param {{view: View}} props
 */
const Brief = ({ view }) => html`
  <details class="card bargain-brief" open=${IS_WIDE || !view.history.some(({ seat }) => seat === view.seat)}>
    <summary>Your private brief${view.roles[view.seat] && html`: <bdi>${view.roles[view.seat]}</bdi>`}</summary>
    ${view.brief.split(/\n+/).map((paragraph) => paragraph && html`<p dir="auto">${paragraph}</p>`)}
    <p class="hint">
      You score your points for each option in the deal. With no deal you get ${inPoints(view.reserve)}.
      ${view.discount < 1 && ` Waiting costs you: your score shrinks each round, to ${figure(view.discount)} times your points at the deadline.`}
      ${" "}The other side has points of its own, and can’t see yours.
    </p>
  </details>`;

/** @param {{match: BargainMatch}} props */
const StillSecret = ({ match }) => html`
  <${Notice}>
    ${
      match.ending
        ? "Other matches use this scenario, so the points stay secret until the tournament is over."
        : "Each side knows only its own points. Both are revealed at the end."
    }
  <//>`;
