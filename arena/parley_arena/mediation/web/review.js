/** What was understood from each person's words. */

import { Badge, SeatMark } from "/static/components/badges.js";
import { Card } from "/static/components/layout.js";
import { Notice } from "/static/components/states.js";
import { binder, editable } from "/static/lib/editing.js";
import { plural, sentence } from "/static/lib/format.js";
import { html } from "/static/lib/ui.js";
import { Grid } from "./grid.js";
import { WishFields } from "./wishes.js";

/** @import { Editor, ItemEditor } from "/static/lib/editing.js" */
/** @import { Draft, Person } from "./draft.js" */

/** @param {Editor<Draft> & {service: import("./service.js").Service}} props */
export function Review({ value: draft, onChange, service }) {
  const unparsed = draft.people.flatMap(({ reading }) => reading?.wishes.unparsed ?? []).length;
  return html`
    ${draft.issues.length > 0 && html`<${Grid} value=${draft} onChange=${onChange} service=${service} />`}
    <${Notice} tone=${unparsed ? "warn" : "info"}>
      ${unparsed > 0 && html`<b>${plural(unparsed, "thing was", "things were")} not understood. </b>`}
      “Would like” is a wish, and the rest is firm. Put commas between things.
    <//>
    <div class="people cards">
      ${editable(draft.people, binder(draft, onChange)("people").onChange).map((props) => html`<${Understood} ...${props} />`)}
    </div>`;
}

/** @param {ItemEditor<Person>} props */
function Understood({ value: person, index, onChange }) {
  const { name, words, reading } = person;
  if (!reading) return null;
  const title = html`<span class="entrant"><${SeatMark} seat=${`P${index + 1}`} index=${index} /><bdi>${name}</bdi></span>`;
  return html`
    <${Card} title=${title} class=${reading.wishes.unparsed.length > 0 && "needs-attention warn"}
      actions=${words && reading.asRead && html`<${Badge}>${reading.byModel ? "Read by Gemini" : "Read by rules"}<//>`}>
      <blockquote dir="auto">${words || "Wrote nothing."}</blockquote>
      ${reading.notice && html`<${Notice}>${sentence(reading.notice)}<//>`}
      <${WishFields} ...${binder(reading, (corrected) => onChange({ ...person, reading: corrected }))("wishes")} />
    <//>`;
}
