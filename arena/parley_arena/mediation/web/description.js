/** The form's fields: the question, the people and the options. */

import { SeatMark } from "/static/components/badges.js";
import { Button, Checkbox, Input, Select, TextArea } from "/static/components/forms.js";
import { Card } from "/static/components/layout.js";
import { Notice } from "/static/components/states.js";
import { binder, editable } from "/static/lib/editing.js";
import { html, useLayoutEffect } from "/static/lib/ui.js";
import { NEW_ISSUE, NEW_OPTION, NEW_PERSON } from "./draft.js";
import { CURRENCY } from "./wishes.js";

/** @import { Editor, ItemEditor } from "/static/lib/editing.js" */
/** @import { Draft, Issue, Option, Person } from "./draft.js" */

/** The server's `MOST_PARTIES`. */
const MOST_PEOPLE = 12;
const DISCLOSURES = [
  ["full", "Everyone's needs, in confidence"],
  ["debate", "Only what is said in the debate"],
];

/** The browser then refuses the form, and points at the field. */
const useFaults = () =>
  useLayoutEffect(() => {
    for (const input of document.querySelectorAll("input"))
      input.setCustomValidity(input.dataset.fault ?? "");
  });

/** @param {Editor<Draft> & {hasModel: boolean}} props */
export function ChoiceFields({ value: draft, onChange, hasModel }) {
  const bind = binder(draft, onChange);
  const issues = bind("issues").onChange;
  useFaults();
  const without = hasModel
    ? "With none, you type for everyone, and a model suggests some, at estimated prices."
    : "With none, you type for everyone, and get a brief to search with instead of a plan.";
  return html`
    <${Card} title="The question">
      <${Input} label="What are you deciding?" placeholder="Where to go for the long weekend" maxlength="4000"
        required ...${bind("context")} />
      <details class="more" onInvalidCapture=${unfold}>
        <summary>How it is decided</summary>
        <div class="fields roomy">
          <${Input} label="Votes that a plan needs" type="number" min="1" max=${MOST_PEOPLE}
            placeholder="Everyone's" ...${bind("quorum")} />
          <${Input} label="Rounds of debate" type="number" min="1" max="10" required ...${bind("rounds")} />
          <${Select} label="The mediator knows" options=${DISCLOSURES} ...${bind("disclosure")} />
        </div>
      </details>
    <//>
    <${Card} title="The options" hint=${`The plan picks one option for each choice, such as where to stay. ${without}`}>
      ${draft.issues.length > 0 && html`<div class="issues">${editable(draft.issues, issues).map((props) => html`<${IssueFields} ...${props} all=${draft.issues} />`)}</div>`}
      <div class="issues-foot">
        <${Button} icon="plus" onClick=${() => issues([...draft.issues, NEW_ISSUE])}>Add a choice<//>
        ${draft.issues.length > 0 && html`<${Input} label="Currency of the costs" ...${CURRENCY} placeholder="As the budgets" ...${bind("currency")} />`}
      </div>
    <//>`;
}

/** @param {Editor<Draft> & {provider: string | null}} props */
export function PeopleFields({ value: draft, onChange, provider }) {
  const people = binder(draft, onChange)("people").onChange;
  const sent = provider ? ` What you write is sent to ${provider} to be read.` : "";
  return html`
    <${Card} title="Type for someone" hint=${`Optional: for yourself, or for anyone who will not use the link.${sent}`}>
      ${draft.people.length > 0 && html`<div class="people">${editable(draft.people, people).map((props) => html`<${PersonFields} ...${props} all=${draft.people} />`)}</div>`}
      <div>
        <${Button} icon="plus" disabled=${draft.people.length >= MOST_PEOPLE}
          onClick=${() => people([...draft.people, NEW_PERSON])}>Add a person<//>
      </div>
    <//>`;
}

/**
 * The browser can't point at a wrong value that is folded away.
 * @param {{currentTarget: HTMLDetailsElement}} event
 */
const unfold = (event) => event.currentTarget.toggleAttribute("open", true);

/**
 * The props that mark a name as taken, if an earlier item has it.
 * @type {(all: {name: string}[], index: number) => object}
 */
function distinct(all, index) {
  const keys = all.map(({ name }) => name.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " "));
  if (!keys[index] || keys.indexOf(keys[index]) === index) return {};
  const fault = `“${all[index].name.trim()}” is already taken.`;
  return { hint: fault, "data-fault": fault, "aria-invalid": true };
}

/** @param {ItemEditor<Person> & {all: Person[]}} props */
function PersonFields({ value: person, index, all, onChange, onRemove }) {
  const bind = binder(person, onChange);
  const who = person.name || `person ${index + 1}`;
  return html`
    <div class="panel stack" role="group" aria-label=${`Person ${index + 1}`}>
      <div class="panel-head">
        <${SeatMark} seat=${`P${index + 1}`} index=${index} />
        <${Input} label="Name" maxlength="200" required ...${bind("name")} ...${distinct(all, index)} />
        <${Input} label="About them (optional)" maxlength="4000" ...${bind("description")} />
        ${onRemove && html`<${Button} kind="quiet" icon="cross" label=${`Remove ${who}`} onClick=${onRemove} />`}
      </div>
      <${TextArea} label="What they want" rows="3" maxlength="4000" dir="auto" ...${bind("words")}
        placeholder="No more than $300. Must have wifi. No camping. A pool would be nice." />
      <${Checkbox} label="Has a veto" hint="No plan passes without their vote." ...${bind("veto")} />
    </div>`;
}

/** @param {ItemEditor<Issue> & {all: Issue[]}} props */
function IssueFields({ value: issue, index, all, onChange, onRemove }) {
  const bind = binder(issue, onChange);
  const options = bind("options").onChange;
  return html`
    <div class="panel stack" role="group" aria-label=${`Choice ${index + 1}`}>
      <div class="panel-head">
        <${Input} label="Choice" placeholder="Where to stay" maxlength="200" required ...${bind("name")} ...${distinct(all, index)} />
        <${Button} kind="quiet" icon="cross" label=${`Remove ${issue.name || `choice ${index + 1}`}`} onClick=${onRemove} />
      </div>
      <div class="options">
        ${editable(issue.options, options).map(
          (props) =>
            html`<${OptionFields} ...${props} all=${issue.options} onRemove=${issue.options.length > 1 && props.onRemove} />`,
        )}
      </div>
      <div><${Button} kind="quiet" icon="plus" onClick=${() => options([...issue.options, NEW_OPTION])}>Add an option<//></div>
      ${
        issue.estimated &&
        html`<${Notice} tone="warn">
          <p>A model estimated these prices and features.</p>
          <${Button} onClick=${() => bind("estimated").onChange(false)}>I have checked them<//>
        <//>`
      }
    </div>`;
}

/** @param {ItemEditor<Option> & {all: Option[]}} props */
function OptionFields({ value: option, index, all, onChange, onRemove }) {
  const bind = binder(option, onChange);
  const isUsed = index === 0 || Boolean(option.cost || option.tags);
  return html`
    <div class="option" role="group" aria-label=${`Option ${index + 1}`}>
      <${Input} label="Option" placeholder="Name" maxlength="200" required=${isUsed} ...${bind("name")} ...${distinct(all, index)} />
      <${Input} label="Cost each" placeholder="Cost" type="number" min="0" step="any" ...${bind("cost")} />
      <${Input} label="What it has" placeholder="nut-free, 3 bedrooms" ...${bind("tags")} />
      ${onRemove && html`<${Button} kind="quiet" icon="minus" label=${`Remove ${option.name || `option ${index + 1}`}`} onClick=${onRemove} />`}
    </div>`;
}
