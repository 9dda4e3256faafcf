/** Choosing a scenario's files or typing a case, and checking what the server read. */

import { Button, Checkbox, Field } from "../../components/forms.js";
import { Loading, Notice, Problem } from "../../components/states.js";
import { useGame } from "../../games/modules.js";
import { post } from "../../lib/api.js";
import { save } from "../../lib/download.js";
import { plural } from "../../lib/format.js";
import { useAction, useResource } from "../../lib/requests.js";
import { html, useEffect, useRef, useState } from "../../lib/ui.js";
import { BLANK, CaseTable, TEMPLATE } from "./case-table.js";

/** @import { Rows } from "./case-table.js" */
/** @import { Catalog } from "../../lib/types.js" */
/**
 * @typedef {{scenario: unknown, count: number, first: unknown, game: string, unreadable: string[],
 *   unused: string[], table: Rows | null, csv: string}} Reading
 * @typedef {{files?: File[], table?: Rows}} Source A table that was typed or changed takes the files' place.
 */

const TYPING_MS = 400;
const LINES_SHOWN = 100;

/**
 * `onChange` gets a value for the `scenario` setting, or null. While what was chosen or typed is unread or
 * unreadable, the form round this can't be sent.
 * @param {{game: string, token: string, onChange: (scenario: unknown) => void}} props
 */
export function ScenarioField({ game, token, onChange }) {
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  const folderPicker = useRef(/** @type {HTMLInputElement | null} */ (null));
  const [source, setSource] = useState(/** @type {Source} */ ({}));
  const [skips, setSkips] = useState(false);
  const fromFiles = useReading(game, token, source.files);
  const fromTable = useReading(game, token, source.table);
  const { reading, error, isCurrent } = source.table ? fromTable : fromFiles;
  /** @type {Catalog | undefined} */
  const catalog = useResource("/api/catalog").data;
  const takesTables = catalog?.rule_sets.find(({ name }) => name === game)?.game === "bargain";

  const isGiven = Boolean(source.files || source.table);
  const scenario = isCurrent && reading && (skips || !reading.unreadable.length) ? reading.scenario : null;
  useEffect(() => {
    picker.current?.setCustomValidity(isGiven && !scenario ? "Mend your scenario, or remove it." : "");
    onChange(scenario);
  }, [isGiven, scenario]);

  /** @type {(next: Source, chosenIn?: HTMLInputElement) => void} */
  function replace(next, chosenIn) {
    for (const { current } of [picker, folderPicker]) if (current && current !== chosenIn) current.value = "";
    setSkips(false);
    setSource(next);
  }
  /** @param {{currentTarget: HTMLInputElement}} event */
  function choose({ currentTarget: input }) {
    const files = [...(input.files ?? [])].sort(byPath);
    replace(files.length ? { files } : {}, input);
  }
  const download = useAction(async (/** @type {Rows} */ table, /** @type {string} */ filename) =>
    save(new Blob([(await read(game, token, table)).csv], { type: "text/csv" }), filename),
  );

  const table = source.table ?? reading?.table;
  const unused = [
    ...(source.table && source.files ? (fromFiles.reading?.unused ?? []) : []),
    ...(reading?.unused ?? []),
  ];
  /** @param {object} ties */
  const control = (ties) => html`<input type="file" multiple ref=${picker} onChange=${choose} ...${ties} />`;
  return html`
    <${Field} label="Your own scenario (optional)"
      hint="Such as a point sheet in CSV or .xlsx, or one for each role. It takes the place of the game’s own, and stays secret until the end.">
      ${control}
    <//>
    <input type="file" hidden webkitdirectory ref=${folderPicker} onChange=${choose} />
    <div class="row">
      ${takesTables && !isGiven && html`<${Button} onClick=${() => replace({ table: BLANK })}>Type a case<//>`}
      ${!isGiven && html`<${Button} onClick=${() => folderPicker.current?.click()}>Choose a folder<//>`}
      ${
        table
          ? html`<${Button} onClick=${() => download.run(table, "case.csv")}>Download the case<//>`
          : takesTables &&
            html`<${Button} onClick=${() => download.run(TEMPLATE, "template.csv")}>Download a template<//>`
      }
      ${isGiven && html`<${Button} onClick=${() => replace({})}>Remove the scenario<//>`}
    </div>
    <${Problem} error=${error ?? download.error} />
    ${isGiven && !reading && !error && html`<${Loading}>Reading…<//>`}
    ${
      ((table || reading?.count) &&
        html`
        <details class="more" open=${Boolean(source.table) || !reading?.count}>
          <summary>Check what was read${reading && reading.count > 1 && " in the first"} (shows both sides’ secrets)</summary>
          <div class="stack">
            ${table && html`<${CaseTable} rows=${table} onChange=${(/** @type {Rows} */ rows) => setSource({ ...source, table: rows })} />`}
            <${Lines} tone="info" title="Not used:" lines=${unused} />
            ${reading?.first && html`<${Preview} reading=${reading} />`}
          </div>
        </details>`) ||
      null
    }
    ${reading && source.table !== BLANK && html`<${Verdict} reading=${reading} skips=${skips} onSkip=${setSkips} />`}`;
}

/** @param {{reading: Reading, skips: boolean, onSkip: (skips: boolean) => void}} props */
function Verdict({ reading: { count, unreadable, unused }, skips, onSkip }) {
  const rest = unused.length > 0 && ` Check the ${plural(unused.length, "line")} that went unused.`;
  if (!unreadable.length)
    return html`<${Notice} tone=${rest ? "warn" : "good"}>Read ${plural(count, "scenario")}.${rest}<//>`;
  const label = `Play the other ${plural(count, "scenario")} without these`;
  return html`
    <${Lines} tone="bad" title="This can’t be read:" lines=${unreadable.flatMap((each) => each.split("\n"))} />
    ${count > 0 && html`<${Checkbox} label=${label} value=${skips} onChange=${onSkip} />`}`;
}

/** @param {{tone: "info" | "bad", title: string, lines: string[]}} props */
const Lines = ({ tone, title, lines }) =>
  lines.length > 0 &&
  html`
    <${Notice} tone=${tone}>
      ${title}
      <ul>${lines.slice(0, LINES_SHOWN).map((line) => html`<li>${line}</li>`)}</ul>
      ${lines.length > LINES_SHOWN && `And ${lines.length - LINES_SHOWN} more.`}
    <//>`;

/** @param {{reading: Reading}} props */
function Preview({ reading }) {
  const game = useGame(reading.game);
  return game && html`<${game.ScenarioView} scenario=${reading.first} />`;
}

/**
 * While someone types, the last reading stays, so that the page doesn't jump.
 * @type {(game: string, token: string, given?: File[] | Rows) =>
 *   {reading?: Reading, error?: Error, isCurrent: boolean}}
 */
function useReading(game, token, given) {
  const [last, setLast] = useState(
    /** @type {{of?: unknown, game?: string, reading?: Reading, error?: Error}} */ ({}),
  );
  const isTyped = Array.isArray(given?.[0]);
  useEffect(() => {
    if (!given) return setLast({});
    let isWanted = true;
    const ask = async () => {
      const outcome = await read(game, token, given).then(
        (reading) => ({ reading }),
        (error) => ({ error }),
      );
      if (isWanted) setLast({ of: given, game, ...outcome });
    };
    const timer = setTimeout(ask, isTyped ? TYPING_MS : 0);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [game, given]);
  const isCurrent = Boolean(given) && last.of === given && last.game === game;
  return isCurrent || isTyped ? { ...last, isCurrent } : { isCurrent };
}

/** @type {(game: string, token: string, given: File[] | Rows) => Promise<Reading>} */
async function read(game, token, given) {
  const files = given.filter((each) => each instanceof File);
  const named = await Promise.all(files.map(async (file) => [pathOf(file), await inBase64(file)]));
  const content = files.length ? { files: Object.fromEntries(named) } : { table: given };
  return post("/api/scenarios", { game, skip_unreadable: true, ...content }, { token });
}

/** @param {File} file */
const pathOf = (file) => file.webkitRelativePath || file.name;

/** The first of two profiles takes seat A, as on the command line. @type {(a: File, b: File) => number} */
const byPath = (a, b) => (pathOf(a).toLowerCase() < pathOf(b).toLowerCase() ? -1 : 1);

/** @type {(file: File) => Promise<string>} */
const inBase64 = (file) =>
  new Promise((resolve, reject) => {
    // A folder's plots would only fill the request.
    if (file.webkitRelativePath && /^image\/|pdf$/.test(file.type)) return resolve("");
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} has changed or moved; choose it again`));
    reader.readAsDataURL(file);
  });
