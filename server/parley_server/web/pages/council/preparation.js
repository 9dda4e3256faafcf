/** Before the debate: describing the decision, then checking what was understood. */

import { Button, Form } from "../../components/forms.js";
import { PageHeader } from "../../components/layout.js";
import { Loaded, Problem } from "../../components/states.js";
import { useStored } from "../../lib/hooks.js";
import { mediationPage } from "../../lib/links.js";
import { useAction } from "../../lib/requests.js";
import { html, useEffect, useRef, useState } from "../../lib/ui.js";
import { Description } from "./description.js";
import { BLANK, draftFrom, requestFrom, wishesFrom } from "./draft.js";
import { useUnwatched } from "./mediation.js";
import { Review } from "./review.js";
import { Steps } from "./steps.js";

/** @import { Draft, Person } from "./draft.js" */
/** @import { CouncilInfo, Extraction } from "./types.js" */

/** @param {{service: import("./service.js").Service}} props */
export function Preparation({ service }) {
  const [draft, setDraft] = useStored("council.draft", BLANK);
  const [isReviewing, setReviewing] = useState(false);
  const [, setUnwatched] = useUnwatched();
  // Signing in reads the service's particulars again, and the form must stay meanwhile.
  const known = useRef(service.info.data);
  known.current = service.info.data ?? known.current;

  const read = useAction(async () => {
    const post = await service.open();
    setDraft({
      ...draft,
      people: await Promise.all(draft.people.map((person) => withReading(person, post))),
    });
    setReviewing(true);
  });
  const begin = useAction(async () => {
    const post = await service.open();
    const { id } = await post("/api/mediations", requestFrom(draft));
    setUnwatched(id);
    location.assign(mediationPage(id));
  });
  useEffect(() => scrollTo(0, 0), [isReviewing]);

  /** @param {CouncilInfo} info */
  const describing = (info) => html`
    <${Examples} demos=${info.demos} draft=${draft} onChange=${setDraft} />
    <${Form} onSubmit=${read.run}>
      <fieldset class="stack cards" disabled=${read.busy}>
        <${Description} value=${draft} onChange=${setDraft} hasModel=${info.has_model} />
      </fieldset>
      <div class="form-actions pinned">
        <${Problem} error=${read.error} />
        <${Button} kind="primary" type="submit" busy=${read.busy}>Next: check what was understood<//>
      </div>
    <//>`;
  // Keyed, or Back would turn into the other form's submit button in mid-click.
  const reviewing = () => html`
    <${Form} key="review" onSubmit=${begin.run}>
      <${Review} value=${draft} onChange=${setDraft} />
      <div class="form-actions pinned">
        <${Problem} error=${begin.error} />
        <${Button} onClick=${() => setReviewing(false)}>Back<//>
        <${Button} kind="primary" type="submit" busy=${begin.busy}>Start the debate<//>
      </div>
    <//>`;
  const heading = isReviewing
    ? {
        title: "Is this what everyone meant?",
        below: "The plan is checked against these fields, so correct any that are wrong.",
      }
    : {
        title: "Settle a group plan",
        below:
          "Everyone says what they need. A delegate argues for each, and a mediator finds the fairest plan.",
      };
  return html`
    <${PageHeader} ...${heading}><${Steps} current=${isReviewing ? 1 : 0} /><//>
    <${Loaded} resource=${{ ...service.info, data: known.current }}>${isReviewing ? reviewing : describing}<//>`;
}

/**
 * Words that have not changed are not read again, so corrections to them stand.
 * @type {(person: Person, post: (path: string, body: unknown) => Promise<Extraction>) => Promise<Person>}
 */
async function withReading(person, post) {
  const { words, reading } = person;
  if (reading?.words === words) return person;
  const { extractor, notice, ...constraints } = await post("/api/constraints", { text: words });
  return {
    ...person,
    reading: { words, wishes: wishesFrom(constraints), byModel: extractor !== "rules", notice },
  };
}

/** @param {{demos: CouncilInfo["demos"], draft: Draft, onChange: (draft: Draft) => void}} props */
function Examples({ demos, draft, onChange }) {
  const [replaced, setReplaced] = useState(/** @type {{before: Draft, after: Draft} | null} */ (null));
  const isUntouched = replaced?.after === draft;
  /** @param {Draft} after */
  function replace(after) {
    setReplaced({ before: isUntouched ? replaced.before : draft, after });
    onChange(after);
  }
  return html`
    <div class="row examples" role="group" aria-label="Examples">
      <span class="muted">Try an example:</span>
      ${demos.map(({ title, request }) => html`<${Button} onClick=${() => replace(draftFrom(request))}>${title}<//>`)}
      ${draft !== BLANK && html`<${Button} kind="quiet" onClick=${() => replace(BLANK)}>Clear the form<//>`}
      ${
        isUntouched &&
        replaced.before !== BLANK &&
        html`<${Button} kind="quiet" onClick=${() => onChange(replaced.before)}>Bring back what I had<//>`
      }
    </div>`;
}
