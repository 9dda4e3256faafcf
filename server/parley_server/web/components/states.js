/** What stands in for content that is missing, late or refused. Each says what to do next. */

import { ApiError } from "../lib/api.js";
import { sentence } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Button } from "./forms.js";
import { Icon } from "./icons.js";

/** @import { Children } from "../lib/ui.js" */

/** @param {{children?: Children}} props */
export const Loading = ({ children = "Loading…" }) =>
  html`<div class="state loading" role="status"><span class="spinner" /><p>${children}</p></div>`;

/** @param {{title: string, children?: Children}} props */
export const Empty = ({ title, children }) =>
  html`<div class="state"><h3>${title}</h3><div>${children}</div></div>`;

/** @param {{error: Error, retry?: () => void}} props */
export function Failure({ error, retry }) {
  const isMissing = error instanceof ApiError && error.code === "not_found";
  return html`
    <div class="state" role="alert">
      <h3>${isMissing ? "Not found" : "That didn't work"}</h3>
      <p>${sentence(error.message)}</p>
      ${isMissing && html`<p>Check the link, or <a href="/">see what is on</a>.</p>`}
      ${!isMissing && retry && html`<${Button} onClick=${retry}>Try again<//>`}
    </div>`;
}

/**
 * Calls its child with a resource's data, once there is some.
 * @template T
 * @param {{resource: import("../lib/requests.js").Resource<T>, children: (data: T) => Children}} props
 */
export function Loaded({ resource: { data, error, reload }, children }) {
  if (data !== undefined) return children(data);
  return error ? html`<${Failure} error=${error} retry=${reload} />` : html`<${Loading} />`;
}

const NOTICE_ICONS = { info: "info", good: "check", warn: "alert", bad: "alert" };

/** @param {{tone?: keyof typeof NOTICE_ICONS, children: Children}} props */
export const Notice = ({ tone = "info", children }) => html`
  <div class=${`notice ${tone}`} role=${tone === "bad" ? "alert" : "status"}>
    <${Icon} name=${NOTICE_ICONS[tone]} /><div>${children}</div>
  </div>`;

/**
 * Why an action failed, if it did.
 * @param {{error: Error | null}} props
 */
export const Problem = ({ error }) => error && html`<${Notice} tone="bad">${sentence(error.message)}<//>`;
