/** What `council` gives the pages. */

export { MoveForm } from "./move-form.js";
export { default, stylesheet } from "./view.js";

export const ruleHints = {
  disclosure: "The mediator sees all secrets, or only the debate.",
  options: "For each issue.",
  quorum: "The votes that a plan needs. None means all.",
  vetoes: "How many parties hold one.",
};
