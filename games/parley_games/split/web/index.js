/** What `split` gives the pages. */

export { MoveForm } from "./move-form.js";
export { default, stylesheet } from "./view.js";

export const ruleHints = {
  items: "The kinds of thing in the pool.",
  min_count: "The fewest of each kind.",
  max_count: "The most of each kind.",
  max_objects: "The most things in the whole pool.",
  min_value: "The least that one thing is worth.",
  max_value: "The most that one thing is worth.",
  total_value: "What the pool is worth to each side.",
  rounds: "Each side moves once in a round.",
  end_chance: "From 0 to 1: the chance of a sudden end after a round.",
  end_from_round: "The first round that can end suddenly.",
  final_offer: "The last move can only accept or reject.",
  messages: "Bots may talk to each other.",
  scoring: "A share of the pool's worth, or raw points.",
  no_deal: "What each side scores with no deal.",
  no_deal_per_item: "Added to that for each item.",
  fixed: null,
};
