/** A move form for any game, made from the JSON Schema of its moves. */

import { Button, Checkbox, Form, Input, Select } from "../components/forms.js";
import { Card } from "../components/layout.js";
import { Notice } from "../components/states.js";
import { words } from "../lib/format.js";
import { html, useState } from "../lib/ui.js";
import { Value } from "./generic.js";

/** @import { Schema } from "../lib/types.js" */

/** @param {import("./modules.js").MoveFormProps & {schema: Schema}} props */
export function GenericMoveForm({ schema, view, isOwed, onMove, draft: typed, onDraft: setTyped }) {
  const [problem, setProblem] = useState("");
  const fields = Object.entries(schema.properties ?? { move: schema }).map(([name, declared]) => ({
    name,
    kind: declared.anyOf?.find(({ type }) => type !== "null") ?? declared,
    required: !schema.properties || Boolean(schema.required?.includes(name)),
  }));

  function submit() {
    /** @type {Record<string, unknown>} */
    const move = {};
    for (const { name, kind, required } of fields) {
      const text = typed[name] ?? (required && kind.type === "boolean" ? false : "");
      try {
        if (text !== "") move[name] = parsed(text, kind);
      } catch {
        return setProblem(`${words(name)} must be JSON, such as {"name": "value"} or [1, 2].`);
      }
    }
    setProblem("");
    if (isOwed && onMove(schema.properties ? move : move.move)) setTyped({});
  }

  return html`
    <${Card} class="move-form" title=${isOwed ? "Your move" : "Your next move"} hint="What your seat knows:">
      <${Value} value=${view} />
      ${problem && html`<${Notice} tone="bad">${problem}<//>`}
      <${Form} onSubmit=${submit}>
        <div class="fields">
          ${fields.map(
            (field) => html`
              <${Control} key=${field.name} ...${field} value=${typed[field.name] ?? ""}
                onChange=${(/** @type {string} */ value) => setTyped({ ...typed, [field.name]: value })} />`,
          )}
        </div>
        <div><${Button} kind="primary" type="submit" aria-disabled=${!isOwed}>Make the move<//></div>
      <//>
    <//>`;
}

/** @param {{name: string, kind: Schema, required: boolean}} props */
function Control({ name, kind, required, ...bound }) {
  const label = words(name) + (required ? "" : " (optional)");
  if (kind.type === "boolean" && required) return html`<${Checkbox} label=${label} ...${bound} />`;
  const options =
    kind.type === "boolean"
      ? [
          ["true", "Yes"],
          ["false", "No"],
        ]
      : kind.enum?.map(String);
  if (options)
    return html`<${Select} label=${label} required=${required} options=${["", ...options]} ...${bound} />`;
  if (kind.type === "integer" || kind.type === "number") {
    return html`
      <${Input} label=${label} required=${required} type="number" step=${kind.type === "integer" ? 1 : "any"}
        min=${kind.minimum} max=${kind.maximum} ...${bound} />`;
  }
  const hint = kind.type === "string" ? undefined : "As JSON.";
  return html`<${Input} label=${label} required=${required} hint=${hint} autocomplete="off" ...${bound} />`;
}

/** @type {(text: string | boolean, kind: Schema) => unknown} */
function parsed(text, kind) {
  if (typeof text === "boolean" || kind.type === "string") return text;
  if (kind.enum) return kind.enum.find((option) => String(option) === text);
  return kind.type === "integer" || kind.type === "number" ? Number(text) : JSON.parse(text);
}
