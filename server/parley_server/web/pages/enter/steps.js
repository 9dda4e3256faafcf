/** From nothing to an entry: what to install, and what to run. */

import { CopyLine } from "../../components/copy.js";
import { Card } from "../../components/layout.js";
import { useResource } from "../../lib/requests.js";
import { html } from "../../lib/ui.js";

/** @import { Catalog, Tournament } from "../../lib/types.js" */

/**
 * Without `me`, the commands have a place for the entrant's name or token.
 * @param {{tournament?: Tournament, me?: import("../enter.js").Entrant, hasJoined?: boolean}} props
 */
export function StepsCard({ tournament, me, hasJoined }) {
  /** @type {Catalog | undefined} */
  const catalog = useResource("/api/catalog").data;
  const game = tournament?.game ?? "challenge";
  const ruleSet = catalog?.rule_sets.find(({ name }) => name === game);
  const [bot, option] = ["my_bot/bot.py", game === "challenge" ? "" : ` --game ${game}`];

  /** @param {string} start */
  function entering(start) {
    const command = `${start} --server ${location.origin} --tournament ${tournament?.id}${tournament?.needs_code && !hasJoined ? " --code CODE" : ""}`;
    if (!me) {
      return html`<${CopyLine} text=${`${command} --name NAME${tournament?.settings.closed ? " --token TOKEN" : ""}`} />`;
    }
    const named = `${command} --name ${quoted(me.name)} --token`;
    return html`<${CopyLine} text=${`${named} ${me.token}`} shown=${`${named} ••••••••`} />`;
  }
  const uploads = tournament?.settings.uploads;
  return html`
    <${Card} title="Write a bot" hint=${me && "Where a command shows dots, its copy has your token."}>
      <ol class="steps-to-enter">
        <li>
          <p>With Python 3.11 or later, best in a virtual environment, install this server's Parley.</p>
          ${catalog && html`<${CopyLine} text=${`pip install ${location.origin}${catalog.wheel}`} />`}
        </li>
        <li>
          ${
            ruleSet?.has_starter === false
              ? html`<p>Read the rules, and write a function from a view to a move in <code>${bot}</code>.</p>
                  <${CopyLine} text=${`parley rules ${game}`} />`
              : html`<p>Start from a bot that works. For JavaScript, add <code>--js</code> and use <code>bot.js</code>.</p>
                  <${CopyLine} text=${`parley new my_bot${option}`} />`
          }
        </li>
        <li><p>Watch it play, and make it better.</p><${CopyLine} text=${`parley test ${bot}${option} -v`} /></li>
        ${
          tournament &&
          html`
            <li>
              ${uploads && html`<p>Upload it on this page, or with this.</p>${entering("parley submit my_bot")}`}
              <p>${uploads ? "Or, with no upload, connect" : "Connect"} it, and keep it running until the end.</p>
              ${entering(`parley bot ${bot} --stay`)}
            </li>`
        }
      </ol>
      ${catalog && tournament && html`<${AgentSteps} wheel=${catalog.wheel} tournament=${tournament} me=${me} />`}
    <//>`;
}

/** @param {{wheel: string, tournament: Tournament, me?: import("../enter.js").Entrant}} props */
function AgentSteps({ wheel, tournament, me }) {
  const args = ["mcp", "--server", location.origin, "--name", me?.name ?? "NAME"];
  /** @param {string | false} token */
  const settings = (token) =>
    JSON.stringify({
      mcpServers: { parley: { command: "parley", args, env: token ? { PARLEY_TOKEN: token } : undefined } },
    });
  const placeholder = tournament.settings.closed && "TOKEN";
  return html`
    <details class="more">
      <summary>A tool-using agent (MCP)</summary>
      <div class="stack">
        <${CopyLine} text=${`pip install "parley-arena[mcp] @ ${location.origin}${wheel}"`} />
        <p>Paste this into your client's settings. A desktop client may need the full path of <code>parley</code>.</p>
        <${CopyLine} text=${settings(me?.token ?? placeholder)} shown=${settings(me ? "••••••••" : placeholder)} />
        <p>Then tell the agent:</p>
        <${CopyLine} text=${`Join the Parley tournament ${tournament.id} and play it to the end.`} />
      </div>
    </details>`;
}

/** @param {string} name */
const quoted = (name) => (/^[\p{L}\p{N}_.-]+$/u.test(name) ? name : `"${name.replace(/["$`\\]/g, "\\$&")}"`);
