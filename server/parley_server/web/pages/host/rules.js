/** Overriding a rule set's rules. */

import { Checkbox, Input, Select } from "../../components/forms.js";
import { useGame } from "../../games/modules.js";
import { binder } from "../../lib/editing.js";
import { words } from "../../lib/format.js";
import { html } from "../../lib/ui.js";
import { asTyped } from "./settings.js";

/**
 * @param {import("../../lib/editing.js").Editor<Record<string, string | boolean>>
 *   & {ruleSet: import("../../lib/types.js").RuleSet}} props
 */
export function Rules({ ruleSet: { game, rules, rules_schema }, value, onChange }) {
  const hints = useGame(game)?.ruleHints;
  if (!hints) return null;
  const bind = binder(value, onChange);
  /** @param {string} name */
  const field = (name) => {
    const options = rules_schema.properties?.[name]?.enum;
    const Control = typeof rules[name] === "boolean" ? Checkbox : options ? Select : Input;
    return html`
      <${Control} key=${name} label=${words(name)} placeholder="None" hint=${hints[name]} options=${options}
        ...${bind(name)} value=${value[name] ?? asTyped(rules[name])} />`;
  };
  const names = Object.keys(rules).filter((name) => hints[name] !== null);
  return html`<div class="fields roomy rules">${names.map(field)}</div>`;
}
