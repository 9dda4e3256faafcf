/** Copying to the clipboard. */

import { useTimeout } from "../lib/hooks.js";
import { html, useState } from "../lib/ui.js";
import { Button } from "./forms.js";

/** @param {{text: string, children?: import("../lib/ui.js").Children}} props */
export function CopyButton({ text, children = "Copy" }) {
  const [copied, setCopied] = useState(false);
  useTimeout(() => setCopied(false), copied ? 2_000 : null, copied);
  return html`
    <${Button} icon=${copied ? "check" : "copy"} aria-live="polite" onClick=${() => setCopied(copy(text))}>
      ${copied ? "Copied" : children}
    <//>`;
}

/**
 * A command, which wraps between its options rather than within one.
 * @param {{text: string, shown?: string}} props `shown` stands in for a text with a secret in it.
 */
export const CopyLine = ({ text, shown = text }) =>
  html`
  <div class="copy-line">
    <code>${shown.split(/(?<= )(?=--)/).map((part) => html`<span>${part}</span>`)}</code>
    <${CopyButton} text=${text} />
  </div>`;

/**
 * Not `navigator.clipboard`, which is missing on plain HTTP, as a classroom's server often is.
 * @param {string} text
 */
function copy(text) {
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  return copied;
}
