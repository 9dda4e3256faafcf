/** The organiser's form, which opens a poll. */

import { Button, Form } from "/static/components/forms.js";
import { PageHeader } from "/static/components/layout.js";
import { Loaded, Problem } from "/static/components/states.js";
import { post } from "/static/lib/api.js";
import { useStored } from "/static/lib/hooks.js";
import { useAction } from "/static/lib/requests.js";
import { html, useRef } from "/static/lib/ui.js";
import { ChoiceFields, PeopleFields } from "./description.js";
import { BLANK, choicesFrom } from "./draft.js";
import { useWatching } from "./mediation.js";
import { pollPath, usePollTokens } from "./service.js";
import { Starters } from "./starters.js";

/** @import { CouncilInfo, Request } from "./types.js" */

/** @param {{service: import("./service.js").Service}} props */
export function Preparation({ service }) {
  const [draft, setDraft] = useStored("council.draft", BLANK);
  const [tokens, setTokens] = usePollTokens();
  const watch = useWatching();
  // Signing in reads the service's particulars again, and the form must stay meanwhile.
  const known = useRef(service.info.data);
  known.current = service.info.data ?? known.current;

  const open = useAction(async () => {
    const { id, token } = await (await service.open())("/api/polls", choicesFrom(draft));
    setTokens({ ...tokens, [id]: token });
    await Promise.all(
      draft.people.map(({ name, description, words, veto }) =>
        post(`${pollPath(id)}/answers`, { name, description, words, veto }, { token }),
      ),
    );
    location.assign(`/council/${id}`);
  });
  /** @param {Request} request */
  const playDemo = async (request) => watch((await (await service.open())("/api/mediations", request)).id);

  /** @param {CouncilInfo} info */
  const form = ({ demos, provider }) => html`
    <${Starters} demos=${demos} onDemo=${playDemo} value=${draft} onChange=${setDraft} />
    <${Form} onSubmit=${open.run}>
      <fieldset class="stack cards" disabled=${open.busy}>
        <${ChoiceFields} value=${draft} onChange=${setDraft} hasModel=${Boolean(provider)} />
        <${PeopleFields} value=${draft} onChange=${setDraft} provider=${provider} />
      </fieldset>
      <div class="form-actions pinned">
        <${Problem} error=${open.error} />
        <${Button} kind="primary" type="submit" busy=${open.busy}>
          ${draft.people.length > 0 || draft.issues.length === 0 ? "Next: check what was understood" : "Get a link to share"}
        <//>
      </div>
    <//>`;
  return html`
    <${PageHeader} title="Settle a group plan"
      below="List the choices and share one link. Everyone says in private what they need, and a mediator finds the fairest plan." />
    <${Loaded} resource=${{ ...service.info, data: known.current }}>${form}<//>`;
}
