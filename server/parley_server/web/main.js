/** Picks the page for this address. Links are plain links, so each page loads only its own modules. */

import "./lib/older-browsers.js";
import { Shell } from "./components/shell.js";
import { Failure } from "./components/states.js";
import { ApiError } from "./lib/api.js";
import { restoreScrolling } from "./lib/history.js";
import { loadComponent } from "./lib/modules.js";
import { html, render } from "./lib/ui.js";

/** @type {[RegExp, string][]} */
const PAGES = [
  [/^\/$/, "home"],
  [/^\/tournaments\/([^/]+)$/, "tournament"],
  [/^\/tournaments\/([^/]+)\/projector$/, "projector"],
  [/^\/tournaments\/([^/]+)\/bot$/, "bot"],
  [/^\/tournaments\/([^/]+)\/debrief$/, "debrief"],
  [/^\/join\/([^/]+)$/, "join"],
  [/^\/matches\/([^/]+)$/, "match"],
  [/^\/play$/, "play"],
  [/^\/enter$/, "enter"],
  [/^\/host$/, "host"],
  // A service that was added to the server brings its own pages.
  [/^\/council(?:\/([^/]+))?$/, "services/council/page"],
];

async function openPage() {
  const [pattern, name = ""] = PAGES.find(([path]) => path.test(location.pathname)) ?? [];
  try {
    if (!pattern) throw new ApiError("not_found", `there is no page at ${location.pathname}`);
    const Page = await loadComponent(name.includes("/") ? `${name}.js` : `pages/${name}.js`);
    const id = decodeURIComponent(pattern.exec(location.pathname)?.[1] ?? "");
    return html`<${Shell} page=${name.split("/")[1] ?? name}><${Page} id=${id} /><//>`;
  } catch (error) {
    return html`<${Shell}><${Failure} error=${error} retry=${() => location.reload()} /><//>`;
  }
}

restoreScrolling();
render(await openPage(), document.body);
