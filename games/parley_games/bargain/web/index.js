/** What `bargain` gives the pages. */

export { MoveForm } from "./move-form.js";
export { ScenarioView } from "./reveal.js";
export { default, stylesheet } from "./view.js";

export const ruleHints = {
  rounds: "Each side moves once in a round.",
  messages: "The sides may talk to each other.",
  min_issues: "The fewest issues in a drawn scenario.",
  max_issues: "The most issues in a drawn scenario.",
  min_options: "The fewest options of a drawn issue.",
  max_options: "The most options of a drawn issue.",
  max_reserve: "From 0 to 1: the most that no deal is worth in a drawn scenario.",
  min_discount: "Up to 1: the lowest drawn discount. At 1, waiting costs nothing.",
  open_points: "Each side sees the other’s points, but not what no deal is worth to it.",
  case: null,
  fixed: null,
};
