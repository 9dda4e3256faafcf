/** The parts that a page is laid out in. */

import { useTitle } from "../lib/hooks.js";
import { classes, html, useId } from "../lib/ui.js";

/** @import { Children } from "../lib/ui.js" */

/**
 * Also names the browser's tab. Children are the page's actions.
 * @param {{title: string, above?: Children, below?: Children, children?: Children}} props
 */
export function PageHeader({ title, above, below, children }) {
  useTitle(title);
  return html`
    <header class="page-header">
      <div>
        ${above && html`<p class="eyebrow">${above}</p>`}
        <h1><bdi>${title}</bdi></h1>
        ${below && html`<div class="row muted">${below}</div>`}
      </div>
      ${children && html`<div class="row">${children}</div>`}
    </header>`;
}

/** @param {{title: string, hint?: Children, actions?: Children, class?: string, children: Children}} props */
export function Card({ title, hint, actions, children, class: extra }) {
  const id = useId();
  return html`
    <section class=${classes("card", extra)} aria-labelledby=${id}>
      <header>
        <div>
          <h2 id=${id}>${title}</h2>
          ${hint && html`<p class="hint">${hint}</p>`}
        </div>
        ${actions && html`<div class="row">${actions}</div>`}
      </header>
      ${children}
    </section>`;
}

/**
 * A row of headline figures.
 * @param {{figures: {label: string, value: Children, hint?: Children}[]}} props
 */
export const Figures = ({ figures }) => html`
  <dl class="figures">
    ${figures.map(
      ({ label, value, hint }) => html`
        <div>
          <dt>${label}</dt>
          <dd class="figure">${value}</dd>
          ${hint && html`<dd class="hint">${hint}</dd>`}
        </div>`,
    )}
  </dl>`;
