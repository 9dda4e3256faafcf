/** One mediation, by its id: the debate as it happens, and then the result. */

import { CopyButton } from "/static/components/copy.js";
import { Button } from "/static/components/forms.js";
import { Card, PageHeader } from "/static/components/layout.js";
import { Empty, Failure, Loading, Notice } from "/static/components/states.js";
import { Flow } from "/static/games/council/flow.js";
import { Positions, Stage } from "/static/games/council/positions.js";
import { withQuery } from "/static/lib/api.js";
import { useFeed } from "/static/lib/feed.js";
import { moment } from "/static/lib/format.js";
import { useStored, useTimeout } from "/static/lib/hooks.js";
import { mediationPage } from "/static/lib/links.js";
import { matchAt } from "/static/lib/replay.js";
import { html, useEffect, useState } from "/static/lib/ui.js";
import { Concessions, Metrics } from "./concessions.js";
import { Deletion } from "./deletion.js";
import { Conflict, Outcome, Verdicts } from "./outcome.js";
import { useReply } from "./service.js";
import { useSimulation, WhatIf } from "./what-if.js";

/** @import { CouncilMatch } from "/static/games/council/types.js" */
/** @import { Service } from "./service.js" */
/** @import { Reply } from "./types.js" */

const MOVE_MS = 450;
const CLOSING_MS = 1_500;

/** The mediation that this tab has just begun. Without a model its debate is over in a blink, so it is paced. */
const useUnwatched = () => useStored("council.unwatched", /** @type {string} */ (""), "sessionStorage");

/** A function that goes to a mediation that has just begun. */
export function useWatching() {
  const [, setUnwatched] = useUnwatched();
  return (/** @type {string} */ id) => {
    setUnwatched(id);
    location.assign(mediationPage(id));
  };
}

/** @param {{id: string, service: Service}} props */
export function Mediation({ id, service }) {
  const matchId = `${id}.0`;
  const match = /** @type {CouncilMatch | undefined} */ (useFeed(id, matchId).matches.get(matchId));
  const { data: reply, error, reload } = useReply(id);
  const [unwatched, setUnwatched] = useUnwatched();
  const [shown, setShown] = useState(0);

  const isPaced = unwatched === id;
  const moves = match?.history.length ?? 0;
  const isBehind = isPaced && shown < moves;
  useTimeout(() => setShown(shown + 1), isBehind ? MOVE_MS : null, shown);
  useTimeout(() => setUnwatched(""), isPaced && !isBehind && match?.ending ? CLOSING_MS : null, null);
  useEffect(() => scrollTo(0, 0), [isPaced]);

  if (reply && !isPaced) return html`<${Result} reply=${reply} match=${match} service=${service} />`;
  if (error && !reply) return html`<${Failure} error=${error} retry=${reload} />`;
  if (!match || (match.ending && !isPaced)) return html`<${Loading}>Checking the plan…<//>`;
  const debate = isPaced ? matchAt(match, shown) : match;
  return html`
    <${PageHeader} title=${match.setup.agenda.context || "The debate"} below="Each delegate knows only its own person's wishes." />
    <${Card} title="Where everyone stands"
      actions=${reply && html`<${Button} icon="last" onClick=${() => setUnwatched("")}>Skip to the plan<//>`}>
      <${Stage} match=${debate} /><${Positions} match=${debate} />
    <//>
    ${debate.history.length > 0 && html`<${Card} title="The debate"><${Flow} match=${debate} latestFirst /><//>`}`;
}

/** @param {{reply: Reply, match?: CouncilMatch, service: Service}} props */
function Result({ reply, match, service }) {
  const simulation = useSimulation(reply, service);
  const reasons = reply.messages.map(({ reasoning_trace }) => reasoning_trace);
  const [deletion, setDeletion] = useState(/** @type {"asked" | "done" | null} */ (null));
  if (deletion === "done") {
    return html`<${Empty} title="Deleted">Its link no longer works. <a href="/council">Go to the form</a><//>`;
  }
  const ids = { id: reply.id, ...simulation.ids };
  const kept = reply.expires_at
    ? `until it is deleted on ${moment(reply.expires_at)}`
    : "until the host deletes it";
  return html`
    <${PageHeader} title=${`${reply.is_what_if ? "What if: " : ""}${reply.request.context || "The plan"}`} above=${html`<a href="/council">Council</a>`}
      below=${`Anyone with this link can read the plan and what everyone asked for, ${kept}.`}>
      <${Button} href=${withQuery("/council", { from: reply.id })}>Copy into a new form<//>
      <${CopyButton} text=${location.origin + withQuery("/council", ids)}>Copy link<//>
      <${Button} kind="quiet" onClick=${() => setDeletion("asked")}>Delete<//>
    <//>
    ${
      deletion &&
      html`<${Deletion} id=${reply.id} onDeleted=${() => setDeletion("done")}
        onClose=${() => setDeletion(null)} />`
    }
    ${reply.is_what_if && html`<${Notice} tone="warn"><b>This is a what-if, not the group’s plan.</b> Someone’s needs were changed to see what would happen.<//>`}
    <${Conflict} reply=${reply} simulation=${simulation} />
    <${Outcome} reply=${reply} />
    <${Verdicts} reply=${reply} />
    <${WhatIf} reply=${reply} simulation=${simulation} />
    <${Concessions} reply=${reply} />
    <${Metrics} metrics=${reply.metrics} />
    <${Card} title="The debate" hint="Open a step to read what each delegate said, and why.">
      ${match ? html`<${Flow} match=${match} reasons=${reasons} folded />` : html`<${Loading} />`}
    <//>`;
}
