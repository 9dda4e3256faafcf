/** A modal dialog. The browser keeps the focus inside it, and Escape closes it. */

import { html, useId, useLayoutEffect, useRef } from "../lib/ui.js";
import { Button } from "./forms.js";

/** @param {{title: string, onClose: () => void, children: import("../lib/ui.js").Children}} props */
export function Dialog({ title, onClose, children }) {
  const id = useId();
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing, unlike removing, hands the focus back to what opened it.
    return () => dialog?.close();
  }, []);
  /** @param {Event} event */
  const cancel = (event) => {
    event.preventDefault();
    onClose();
  };
  return html`
    <dialog class="card dialog" ref=${ref} aria-labelledby=${id} onCancel=${cancel}>
      <header>
        <h2 id=${id}>${title}</h2>
        <${Button} kind="quiet" icon="cross" label="Close" onClick=${onClose} />
      </header>
      ${children}
    </dialog>`;
}
