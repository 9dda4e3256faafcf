/** People against options: yes, no or can't tell, with the reason. A tap corrects a cell. */

import { Icon } from "/static/components/icons.js";
import { Card } from "/static/components/layout.js";
import { Loading, Problem } from "/static/components/states.js";
import { sentence } from "/static/lib/format.js";
import { useThrottled } from "/static/lib/hooks.js";
import { classes, html, useEffect, useState } from "/static/lib/ui.js";
import { requestFrom } from "./draft.js";

/** @import { Editor } from "/static/lib/editing.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Service } from "./service.js" */
/** @import { Cell } from "./types.js" */

const TYPING_MS = 300;
const ANSWERS = {
  met: { tone: "good", icon: "check", word: "Yes" },
  violated: { tone: "bad", icon: "cross", word: "No" },
  unknown: { tone: "warn", icon: "alert", word: "Can't tell" },
};

/** @param {Editor<Draft> & {service: Service}} props */
export function Grid({ value: draft, onChange, service }) {
  const { cells, error, isStale } = useCells(JSON.stringify(requestFrom(draft)), service);
  const names = draft.people.map(({ name }) => name.trim());

  /** @param {Cell} cell */
  function correct({ stakeholder, issue, option, verdict }) {
    const index = names.indexOf(stakeholder);
    const { corrections = {} } = draft.people[index];
    const given = new Map(Object.entries(corrections[issue] ?? {}));
    if (given.get(option) === false) given.delete(option);
    else given.set(option, !given.has(option) && verdict !== "met");
    const person = {
      ...draft.people[index],
      corrections: { ...corrections, [issue]: Object.fromEntries(given) },
    };
    onChange({ ...draft, people: draft.people.with(index, person) });
  }
  /** @type {(entry: [string, Cell[]]) => unknown} */
  const table = ([issue, ofIssue]) => html`
    <table aria-label=${issue}>
      <thead>
        <tr><th scope="col"><bdi>${issue}</bdi></th>${names.map((name) => html`<th scope="col"><bdi>${name}</bdi></th>`)}</tr>
      </thead>
      <tbody>
        ${[...Map.groupBy(ofIssue, ({ option }) => option)].map(
          ([option, row]) => html`
            <tr>
              <th scope="row"><bdi>${option}</bdi></th>
              ${row.map((cell) => html`<td><${Answer} cell=${cell} onClick=${() => correct(cell)} /></td>`)}
            </tr>`,
        )}
      </tbody>
    </table>`;
  return html`
    <${Card} title="Does each option suit each person?"
      hint="Tap an answer to correct it, and again to change or undo that. A correction overrules their words and the tags.">
      <${Problem} error=${error} />
      ${!cells && !error && html`<${Loading} />`}
      <div class="table suits" aria-busy=${isStale} style=${{ "--people": names.length }}>${[...Map.groupBy(cells ?? [], ({ issue }) => issue)].map(table)}</div>
    <//>`;
}

/** @param {{cell: Cell, onClick: () => void}} props */
function Answer({ cell: { stakeholder, verdict, reason, is_corrected, can_correct }, onClick }) {
  const { tone, icon, word } = ANSWERS[verdict];
  return html`
    <button type="button" class=${classes("answer", tone, is_corrected && "corrected")} aria-disabled=${!can_correct}
      onClick=${can_correct ? onClick : undefined}>
      <b><${Icon} name=${icon} /><bdi class="whose">${stakeholder}: </bdi>${word}</b>
      <small dir="auto">${sentence(reason)}</small>
    </button>`;
}

/**
 * The last cells stay, as stale, until those for this request arrive. After a refusal there are none.
 * @type {(request: string, service: Service) => {cells?: Cell[], error?: Error, isStale: boolean}}
 */
function useCells(request, service) {
  const asked = useThrottled(request, TYPING_MS);
  const [answer, setAnswer] = useState({ to: "" });
  useEffect(() => {
    let isWanted = true;
    service
      .open()
      .then((post) => post("/api/grid", JSON.parse(asked)))
      .catch((error) => ({ error }))
      .then((outcome) => isWanted && setAnswer({ ...outcome, to: asked }));
    return () => {
      isWanted = false;
    };
  }, [asked]);
  return { ...answer, isStale: answer.to !== request };
}
