/** The matches that the report keeps, each with its replay and its bots' reasoning. */

import { EndingBadge, Name, SeatMark } from "/static/components/badges.js";
import { Button, Select } from "/static/components/forms.js";
import { Card } from "/static/components/layout.js";
import { ReplayBar } from "/static/components/replay-bar.js";
import { Table } from "/static/components/table.js";
import { GameView } from "/static/games/view.js";
import { amount, number } from "/static/lib/format.js";
import { matchAt, readingTime } from "/static/lib/replay.js";
import { html, useEffect, useRef, useState } from "/static/lib/ui.js";
import { SaveFigure } from "./figure.js";

/** @import { Part, Transcript } from "./types.js" */
/** @typedef {Map<string, import("/static/games/modules.js").Game>} Games */

/** @param {{part: Part, games: Games}} props */
export function Transcripts({ part: { transcripts, played }, games }) {
  const [entrant, setEntrant] = useState("");
  const [open, setOpen] = useState(/** @type {Transcript | null} */ (null));
  const replay = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => void (open && replay.current?.scrollIntoView()), [open]);
  const names = [...new Set(transcripts.flatMap(({ match }) => Object.values(match.seats)))].toSorted();
  const rows = transcripts.filter(({ match }) => !entrant || Object.values(match.seats).includes(entrant));
  /** @type {import("/static/components/table.js").Column<Transcript>[]} */
  const columns = [
    {
      heading: "Match",
      class: "match-id",
      cell: (row) => html`
        <${Button} kind=${row === open ? "primary" : undefined} aria-label=${`Replay ${row.match.id}`}
          onClick=${() => setOpen(row)}>#${row.match.id.split(".").at(-1)}<//>`,
    },
    {
      heading: "Seats and scores",
      class: "wide",
      cell: ({ match }) => html`
        <div class="lineup">
          ${Object.entries(match.seats).map(
            ([seat, name], index) => html`
              <span class="entrant">
                <${SeatMark} seat=${seat} index=${index} /><${Name} name=${name} /><b>${amount(match.scores?.[seat])}</b>
              </span>`,
          )}
        </div>`,
    },
    {
      heading: "Ending",
      class: "ending",
      cell: ({ match }) => html`<${EndingBadge} ending=${match.ending} />`,
    },
  ];
  return html`
    <${Card} title="Matches"
      hint=${transcripts.length < played && `${number(transcripts.length)} of the ${number(played)}, evenly spread. The figures above cover them all.`}
      actions=${html`<${Select} label="Entrant" options=${[["", "Everyone"], ...names]} value=${entrant} onChange=${setEntrant} />`}>
      <${Table} label="Matches" columns=${columns} rows=${rows} pageSize=${8} rowKey=${(/** @type {Transcript} */ row) => row.match.id} />
    <//>
    ${open && html`<div class="stack" ref=${replay}><${Replay} key=${open.match.id} transcript=${open} games=${games} /></div>`}`;
}

/** @param {{transcript: Transcript, games: Games}} props */
export function Replay({ transcript: { match, analysis }, games }) {
  const steps = match.history.length;
  const [step, setStep] = useState(steps);
  const view = useRef(/** @type {HTMLElement | null} */ (null));
  const shown = matchAt(match, step);
  const seats = Object.keys(match.seats);
  const turns = step < steps ? match.turns.slice(0, step) : match.turns;
  const plot = {
    get current() {
      return view.current?.querySelector(".card:has(.plot)") ?? view.current;
    },
  };
  return html`
    ${steps > 0 && html`<${ReplayBar} step=${step} steps=${steps} dwellMs=${readingTime(shown)} onStep=${setStep} />`}
    <div class="row">
      <h2>Match ${match.id}</h2>
      <${SaveFigure} title="This match" name=${match.id} target=${plot} />
    </div>
    <div class="stack" ref=${view}><${GameView} game=${games.get(match.game)} match=${shown} analysis=${analysis} /></div>
    ${
      match.turns.some(({ note }) => note) &&
      html`
        <${Card} title="Reasoning" hint="Private during play.">
          <ol class="reasoning">
            ${turns.map(
              ({ seat, note }, i) =>
                note &&
                html`<li value=${i + 1}><${SeatMark} seat=${seat} index=${seats.indexOf(seat)} /> <bdi>${note}</bdi></li>`,
            )}
          </ol>
        <//>`
    }`;
}
