/** A match of `bargain`. */

import { Card, Empty, html, Notice } from "/static/kit.js";
import { Conversation } from "./conversation.js";
import { Offers } from "./offers.js";
import { IssueTables, Reveal } from "./reveal.js";
import { figure, inPoints, latestOffers, roleOf, SEATS, worth } from "./rules.js";

/** @import { BargainMatch, KnownPoints, View } from "./rules.js" */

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
  const offers = html`
    <${Offers} match=${match} points=${scenario?.points ?? (own ? pointsIn(own) : {})} compact=${compact} />
    <${Discounts} match=${match} own=${own} />`;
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
      ${view.their_points ? " Each side sees the other’s points, but not what no deal is worth to it." : " The other side has points of its own, and can’t see yours."}
    </p>
    ${view.their_points && html`<div class="bargain-sheet"><${IssueTables} setup=${view} points=${pointsIn(view)} /></div>`}
  </details>`;

/** @type {(view: View) => KnownPoints} */
const pointsIn = ({ seat, points, their_points }) =>
  seat === "A" ? { A: points, B: their_points } : { A: their_points, B: points };

/**
 * Why a score is not the points, for each seat whose secrets are known.
 * @param {{match: BargainMatch, own?: View}} props
 */
function Discounts({ match: { ending, history, scenario, setup }, own }) {
  if (ending !== "deal" && ending !== "no_deal") return null;
  const isEarly = ending === "deal" || history.at(-1)?.action === "walk_away";
  const time = isEarly ? Math.floor((history.length - 1) / 2) / setup.rounds : 1;
  return SEATS.map((seat) => {
    const secrets = scenario
      ? { points: scenario.points[seat], reserve: scenario.reserve[seat], discount: scenario.discount[seat] }
      : own?.seat === seat && own;
    if (!secrets || secrets.discount ** time === 1) return null;
    const points =
      ending === "deal" ? worth(secrets.points, latestOffers(history, 1)[0].deal) : secrets.reserve;
    const factor = secrets.discount ** time;
    return html`
      <p class="hint">
        <bdi>${roleOf(setup, seat)}</bdi> scores ${figure(points)} × ${figure(factor)} for waiting = ${figure(points * factor)}.
      </p>`;
  });
}

/** @param {{match: BargainMatch}} props */
const StillSecret = ({ match }) => html`
  <${Notice}>
    ${
      match.ending
        ? "Other matches use this scenario, so the points stay secret until the tournament is over."
        : "Each side knows only its own points. Both are revealed at the end."
    }
  <//>`;
