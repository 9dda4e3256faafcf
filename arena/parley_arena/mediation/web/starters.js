/** Other ways to start than by typing: a demo, an empty form, or the request of a mediation that was shared. */

import { Button } from "/static/components/forms.js";
import { Problem } from "/static/components/states.js";
import { useQuery } from "/static/lib/hooks.js";
import { useAction } from "/static/lib/requests.js";
import { html, useEffect, useState } from "/static/lib/ui.js";
import { BLANK, draftFrom } from "./draft.js";
import { useReply } from "./service.js";

/** @import { Editor } from "/static/lib/editing.js" */
/** @import { Draft } from "./draft.js" */
/** @import { CouncilInfo, Request } from "./types.js" */

/** @param {Editor<Draft> & {demos: CouncilInfo["demos"], onDemo: (request: Request) => Promise<void>}} props */
export function Starters({ demos, onDemo, value: draft, onChange }) {
  const demo = useAction(onDemo);
  const [replaced, setReplaced] = useState(/** @type {{before: Draft, after: Draft} | null} */ (null));
  const isUntouched = replaced?.after === draft;
  /** @param {Draft} after */
  function replace(after) {
    setReplaced({ before: isUntouched ? replaced.before : draft, after });
    onChange(after);
  }
  const [from, setFrom] = useQuery("from");
  const shared = useReply(from);
  useEffect(() => {
    if (shared.data) replace(draftFrom(shared.data.request));
    // Or a reload would undo what is typed next.
    if (shared.data) setFrom("");
  }, [shared.data]);

  return html`
    <div class="row examples" role="group" aria-label="Examples">
      <span class="muted">Watch a demo:</span>
      ${demos.map(
        ({ title, request }) =>
          html`<${Button} icon="play" disabled=${demo.busy} onClick=${() => demo.run(request)}>${title}<//>`,
      )}
      ${draft !== BLANK && html`<${Button} kind="quiet" onClick=${() => replace(BLANK)}>Clear the form<//>`}
      ${
        isUntouched &&
        replaced.before !== BLANK &&
        html`<${Button} kind="quiet" onClick=${() => onChange(replaced.before)}>Bring back what I had<//>`
      }
    </div>
    <${Problem} error=${demo.error ?? shared.error} />`;
}
