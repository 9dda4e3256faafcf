/** The names in a roster file, to check before any token is issued. */

import { Badge } from "../../components/badges.js";
import { Dialog } from "../../components/dialog.js";
import { Button, Form, Input, Select } from "../../components/forms.js";
import { Notice, Problem } from "../../components/states.js";
import { Table } from "../../components/table.js";
import { post, withQuery } from "../../lib/api.js";
import { binder } from "../../lib/editing.js";
import { plural } from "../../lib/format.js";
import { useAction } from "../../lib/requests.js";
import { html, useEffect, useState } from "../../lib/ui.js";

/** @import { RosterPreview as Preview } from "../../lib/entry.js" */

const PAGE_SIZE = 8;
const DETECTED = { name_column: "", encoding: "", sheet: "" };
const ENCODINGS = [
  ["", "Detect it"],
  ["utf-8", "UTF-8"],
  ["windows-1252", "Western European (Windows-1252)"],
  ["mac-roman", "Western European (Mac Roman)"],
  ["windows-1250", "Central European (Windows-1250)"],
  ["windows-1257", "Baltic (Windows-1257)"],
  ["windows-1251", "Cyrillic (Windows-1251)"],
  ["windows-1253", "Greek (Windows-1253)"],
  ["windows-1254", "Turkish (Windows-1254)"],
  ["windows-1255", "Hebrew (Windows-1255)"],
  ["windows-1256", "Arabic (Windows-1256)"],
  ["cp932", "Japanese (Shift JIS)"],
  ["gb18030", "Simplified Chinese (GB 18030)"],
  ["cp950", "Traditional Chinese (Big5)"],
  ["cp949", "Korean (Windows-949)"],
];

/** @param {{desk: import("./desk.js").Desk, file: Blob, onClose: () => void}} props */
export function RosterPreview({ desk: { root, token, send }, file, onClose }) {
  const [options, setOptions] = useState(DETECTED);
  const [read, setRead] = useState(/** @type {{options: object, preview: Preview} | null} */ (null));
  const [corrections, setCorrections] = useState(/** @type {[typed: string, name: string][]} */ ([]));
  const check = useAction(async () => {
    setRead(null);
    setCorrections([]);
    setRead({ options, preview: await post(withQuery(`${root}/roster/preview`, options), file, { token }) });
  });
  const issue = useAction(() =>
    send(
      withQuery(`${root}/roster`, {
        ...options,
        corrections: JSON.stringify(Object.fromEntries(corrections)),
      }),
      file,
    ).then(onClose),
  );
  useEffect(() => void check.run(), []);
  const bind = binder(options, setOptions);
  // Tokens go only to the names on show, so changed options are checked first.
  const shown = read?.options === options ? read.preview : null;
  const verb = shown?.new.length ? `Issue ${plural(shown.new.length, "token")}` : "Update the roster";
  return html`
    <${Dialog} title="Check the names" onClose=${onClose}>
      <${Form} onSubmit=${shown ? issue.run : check.run}>
        ${read && html`<${Names} preview=${read.preview} corrections=${corrections} onChange=${setCorrections} />`}
        <${Problem} error=${check.error ?? issue.error} />
        <details open=${Boolean(check.error) || undefined}>
          <summary>Read the file another way</summary>
          <div class="stack">
            <${Input} label="Heading of the column of names" hint="First name+Surname joins two." ...${bind("name_column")} />
            <${Select} label="Encoding" hint="If accented letters are wrong." options=${ENCODINGS} ...${bind("encoding")} />
            <${Input} label="Sheet" hint="Of a workbook that has several." ...${bind("sheet")} />
          </div>
        </details>
        <div class="form-actions">
          <${Button} onClick=${onClose}>Cancel<//>
          <${Button} kind="primary" type="submit" busy=${check.busy || issue.busy}>${shown ? verb : "Read it again"}<//>
        </div>
      <//>
    <//>`;
}

/** @param {{preview: Preview, corrections: [string, string][], onChange: (all: [string, string][]) => void}} props */
function Names({ preview: { rows, notices, new: added }, corrections, onChange }) {
  const corrected = new Map(corrections);
  /** @param {string} typed */
  const field = (typed) => html`
    <input aria-label=${`Name for ${typed}`} dir="auto" maxlength="64" required value=${corrected.get(typed) ?? typed}
      onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ event) => onChange([...corrected.set(typed, event.currentTarget.value)])} />`;
  /** @type {import("../../components/table.js").Column<string>[]} */
  const columns = [
    {
      heading: `${plural(Object.keys(rows).length, "name")}, which everyone will see`,
      class: "wide",
      cell: (name) => html`
        ${added.includes(name) ? field(name) : html`<bdi>${name}</bdi>`}
        <p class="hint one-line">${Object.values(rows[name]).filter(Boolean).join(" · ")}</p>`,
    },
    {
      heading: "Token",
      numeric: true,
      cell: (name) =>
        added.includes(name) ? html`<${Badge} tone="info">New<//>` : html`<${Badge}>Has one<//>`,
    },
  ];
  return html`
    ${notices.length > 0 && html`<${Notice} tone="warn">${notices.join(" ")}<//>`}
    <${Table} label="Names in the file" columns=${columns} rows=${Object.keys(rows)} rowKey=${String} pageSize=${PAGE_SIZE} />`;
}
