/** What surrounds every page. */

import { useStored } from "../lib/hooks.js";
import { useOffline } from "../lib/outages.js";
import { html, useErrorBoundary, useLayoutEffect } from "../lib/ui.js";
import { Button } from "./forms.js";
import { Icon } from "./icons.js";
import { Failure } from "./states.js";

/** @import { Children } from "../lib/ui.js" */

const SECTIONS = [
  { label: "Watch", href: "/", pages: ["home", "tournament", "match", "bot", "debrief"] },
  { label: "Play", href: "/play", pages: ["play", "join"] },
  { label: "Council", href: "/council", pages: ["council"] },
  { label: "Enter", href: "/enter", pages: ["enter"] },
  { label: "Host", href: "/host", pages: ["host"] },
];

/** @param {{page?: string, children: Children}} props */
export function Shell({ page = "", children }) {
  const [error] = useErrorBoundary(reportError);
  const offline = useOffline();
  return html`
    ${page !== "projector" && html`<${Masthead} page=${page} />`}
    <div class="offline" role="status">
      ${offline && html`<p><${Icon} name="alert" /> Offline. Reconnecting by itself…</p>`}
    </div>
    <main id="main" class=${`page page-${page}`}>
      ${error ? html`<${Failure} error=${error} retry=${() => location.reload()} />` : children}
    </main>`;
}

/** @param {{page: string}} props */
const Masthead = ({ page }) => html`
  <a class="skip" href="#main">Skip to the content</a>
  <header class="masthead">
    <a class="brand" href="/"><img src="/static/icon.svg" alt="" /><span>Parley</span></a>
    <nav aria-label="Sections">
      ${SECTIONS.map(
        ({ label, href, pages }) =>
          html`<a href=${href} aria-current=${pages.includes(page) ? "page" : undefined}>${label}</a>`,
      )}
    </nav>
    <${ThemeSwitch} />
  </header>`;

export function ThemeSwitch() {
  const [chosen, choose] = useStored("theme", "");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen;
  }, [chosen]);
  const flip = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (chosen || system) === "dark" ? "light" : "dark";
    choose(next === system ? "" : next);
  };
  return html`<${Button} kind="quiet" icon="theme" label="Switch between light and dark" onClick=${flip} />`;
}
