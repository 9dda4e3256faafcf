/** Before the debate: describing the decision, then checking what was understood. */

import { Button, Form } from "/static/components/forms.js";
import { PageHeader } from "/static/components/layout.js";
import { Loaded, Notice, Problem } from "/static/components/states.js";
import { plural } from "/static/lib/format.js";
import { useStored } from "/static/lib/hooks.js";
import { mediationPage } from "/static/lib/links.js";
import { useAction } from "/static/lib/requests.js";
import { html, useEffect, useRef } from "/static/lib/ui.js";
import { Description } from "./description.js";
import { BLANK, issuesFrom, optionsOf, requestFrom } from "./draft.js";
import { useUnwatched } from "./mediation.js";
import { isRead, readAgain } from "./reading.js";
import { Review } from "./review.js";
import { Starters } from "./starters.js";
import { Steps, useStep } from "./steps.js";

/** @import { CouncilInfo, Request } from "./types.js" */

/** @param {{service: import("./service.js").Service}} props */
export function Preparation({ service }) {
  const [draft, setDraft] = useStored("council.draft", BLANK);
  const [step, goToStep] = useStep();
  const [, setUnwatched] = useUnwatched();
  // Signing in reads the service's particulars again, and the form must stay meanwhile.
  const known = useRef(service.info.data);
  known.current = service.info.data ?? known.current;
  const options = optionsOf(draft);
  // The browser's Forward can lead here after an edit, which has to be read first.
  const isReviewing = step === 1 && draft.people.every((person) => isRead(person, options));

  const read = useAction(async () => {
    const post = await service.open();
    const understand = (/** @type {string} */ text) =>
      post("/api/constraints", { text, issues: issuesFrom(draft), aliases: draft.aliases });
    const people = draft.people.map(async (person) =>
      isRead(person, options) ? person : { ...person, reading: await readAgain(person, options, understand) },
    );
    setDraft({ ...draft, people: await Promise.all(people) });
    goToStep(1);
  });
  /** @type {(request: Request, onBegun?: (id: string) => void) => Promise<void>} */
  async function mediate(request, onBegun) {
    const post = await service.open();
    const { id } = await post("/api/mediations", request);
    onBegun?.(id);
    setUnwatched(id);
    location.assign(mediationPage(id));
  }
  const begin = useAction(() =>
    mediate(requestFrom(draft), (mediation) => setDraft({ ...draft, mediation })),
  );
  useEffect(() => scrollTo(0, 0), [isReviewing]);

  /** @param {CouncilInfo} info */
  const describing = (info) => html`
    <${Starters} demos=${info.demos} onDemo=${mediate} value=${draft} onChange=${setDraft} />
    <${Privacy} info=${info} />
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
      <${Review} value=${draft} onChange=${setDraft} service=${service} />
      <div class="form-actions pinned">
        <${Problem} error=${begin.error} />
        <${Button} onClick=${() => history.back()}>Back<//>
        <${Button} kind="primary" type="submit" busy=${begin.busy}>Start the debate<//>
      </div>
    <//>`;
  const heading = isReviewing
    ? {
        title: "Is this what everyone meant?",
        below: "The plan is checked against what you see here, so correct anything that is wrong.",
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

/** @param {{info: CouncilInfo}} props */
const Privacy = ({ info: { has_model, days_kept } }) => html`
  <${Notice} tone=${has_model ? "warn" : "info"}>
    ${has_model && html`<b>What you write here is sent to Google, whose Gemini model reads it. </b>`}
    This server keeps what you write ${days_kept ? `for ${plural(days_kept, "day")}` : "until the host deletes it"}, and anyone
    ${" "}with the plan's link can read it.
  <//>`;
