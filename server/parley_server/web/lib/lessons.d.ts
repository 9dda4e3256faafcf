/** What the server sends about a lesson. `parley_protocol.lessons` and `.debriefing` explain each field. */

import type { Ending, Match } from "./types.js";

export interface Person {
  name: string;
  token: string;
}

export interface SeatInMatch {
  match: Match;
  seat: string;
  view: unknown;
  turn: number | null;
}

export interface MySeat {
  playing: SeatInMatch | null;
  sitting_out: boolean;
  lost_partner: boolean;
  partner_is_away: boolean;
  may_leave: boolean;
}

export interface PairProgress {
  match: string;
  seats: Record<string, string>;
  moves: number;
  ending: Ending | null;
  waiting: Record<string, number>;
  away: string[];
}

export interface Round {
  number: number;
  pairs: PairProgress[];
  sitting_out: string[];
  latecomers: string[];
  unseated: string[];
  is_drawn: boolean;
}

export type BySeat = Record<string, number>;

export interface DebriefedMatch {
  id: string;
  round: number;
  seats: Record<string, string>;
  ending: Ending;
  time_called: boolean;
  moves: number;
  scores: Record<string, number | null>;
  joint: number | null;
  left_on_table: number | null;
  lost_to_delay: number | null;
  efficient: boolean | null;
  reserve: BySeat;
  below_reserve: string[];
  first_offers: Record<string, BySeat>;
}

export interface DebriefedOption {
  name: string;
  worth: BySeat;
  efficient: boolean;
  chosen: number;
}

export interface DebriefedIssue {
  name: string;
  kind: "shared" | "opposed" | "tradable";
  options: DebriefedOption[];
}

export interface Debrief {
  rounds: number;
  roles: Record<string, string>;
  matches: DebriefedMatch[];
  left_out: number;
  deals: number;
  impasses: number;
  mean_left_on_table: number | null;
  one_scenario: boolean;
  best_joint: number | null;
  reserve: BySeat;
  frontier: BySeat[];
  frontier_is_exact: boolean;
  issues: DebriefedIssue[];
}
