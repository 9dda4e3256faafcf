/** Buttons and labelled controls. `onChange` gets the value; other props go to the element. */

import { classes, html, useId } from "../lib/ui.js";
import { Icon } from "./icons.js";

/** @import { Children } from "../lib/ui.js" */
/** @typedef {{currentTarget: HTMLInputElement}} ControlEvent */
/**
 * @template T
 * @typedef {{label: string, hint?: Children, value: T, onChange: (value: T) => void}} ControlProps
 */

/**
 * With `href`, a link that looks like a button. `label` names one that shows only an icon.
 * One that is busy or disabled only says so and ignores clicks, since `disabled` would drop the keyboard's focus.
 * @param {{kind?: "primary" | "danger" | "quiet", icon?: import("./icons.js").IconName, label?: string,
 *   href?: string, busy?: boolean, disabled?: boolean, onClick?: unknown, children?: Children}} props
 */
export const Button = ({ kind, icon, label, busy, disabled, onClick, children, ...rest }) => html`
  <${rest.href ? "a" : "button"} class=${classes("button", kind, label && "icon-only")}
    type=${rest.href ? undefined : "button"} aria-label=${label} title=${label} aria-busy=${busy}
    aria-disabled=${busy || disabled || undefined} onClick=${busy || disabled ? ignore : onClick} ...${rest}>
    ${icon && html`<${Icon} name=${icon} />`}${children}
  <//>`;

/** @param {Event} event */
const ignore = (event) => event.preventDefault();

/** @param {{onSubmit: () => void, children: Children}} props */
export function Form({ onSubmit, children, ...rest }) {
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return html`<form class="stack" onSubmit=${submit} ...${rest}>${children}</form>`;
}

/**
 * A label and a hint round any control. The child is called with the attributes that tie them to it.
 * @param {{label: string, hint?: Children, children: (ties: object) => Children}} props
 */
export function Field({ label, hint, children }) {
  const id = useId();
  return html`
    <div class="field">
      <label for=${id}>${label}</label>
      ${children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      ${hint && html`<p class="hint" id=${`${id}-hint`}>${hint}</p>`}
    </div>`;
}

/** @param {ControlProps<string> & {as?: string, children?: Children}} props */
export function Input({ as = "input", label, hint, onChange, children, ...rest }) {
  /** @param {ControlEvent} event */
  const report = (event) => onChange(event.currentTarget.value);
  /** @param {object} ties */
  const control = (ties) => html`<${as} ...${ties} onInput=${report} ...${rest}>${children}<//>`;
  return html`<${Field} label=${label} hint=${hint}>${control}<//>`;
}

/** @param {ControlProps<string>} props */
export const TextArea = (props) => html`<${Input} as="textarea" ...${props} />`;

/** @param {ControlProps<string> & {options: (string | [value: string, label: string])[]}} props */
export const Select = ({ options, ...rest }) => html`
  <${Input} as="select" ...${rest}>
    ${options
      .map((option) => (typeof option === "string" ? [option, option] : option))
      .map(([value, label]) => html`<option key=${value} value=${value}>${label}</option>`)}
  <//>`;

/** @param {ControlProps<boolean>} props */
export function Checkbox({ label, hint, value, onChange, ...rest }) {
  /** @param {ControlEvent} event */
  const report = (event) => onChange(event.currentTarget.checked);
  return html`
    <label class="checkbox">
      <input type="checkbox" checked=${value} onChange=${report} ...${rest} />
      <span>${label}${hint && html`<small class="hint">${hint}</small>`}</span>
    </label>`;
}
