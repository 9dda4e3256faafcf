/** What the server sends, as far as the pages read it. `parley_protocol` has the whole of each type. */

export type Status = "open" | "running" | "paused" | "finished";
export type Ending = "deal" | "no_deal" | "forfeit" | "void";
export type Fault = "timeout" | "illegal" | "crash" | "provider";

export interface Settings {
  id: string;
  title: string;
  game: string;
  rules: Record<string, unknown>;
  format: string;
  matches_per_pair: number;
  challengers: string[];
  finalists: number;
  house: string[];
  move_seconds: number;
  round_minutes: number | null;
  bank_seconds: number;
  pace_seconds: number;
  closed: boolean;
  blind: boolean;
  prompts: boolean;
  people: boolean;
  hold_open: boolean;
  uploads: boolean;
  prompt_length: number;
  uploads_per_day: number;
  ladder_matches: number;
}

export interface Standing {
  rank: number;
  name: string;
  mean: number | null;
  plain_mean: number | null;
  low: number | null;
  high: number | null;
  matches: number;
  deals: number;
  forfeits: number;
  faults: number;
  deal_rate: number | null;
  by_seat: Record<string, number>;
  role: string;
  tied_with_next: boolean;
  correction: number;
  finalist: boolean;
  qualifying_mean: number | null;
  without_final_score: boolean;
  provisional: boolean;
  matches_to_rank: number;
}

export interface Summary {
  id: string;
  title: string;
  kind: "tournament" | "practice" | "private";
  game: string;
  format: string;
  status: Status;
  entrant_count: number;
  played: number;
  scheduled: number;
  voided: number;
  created_at: number;
}

export interface Tournament extends Summary {
  entrants: string[];
  standings: Standing[];
  connected: string[];
  disqualified: string[];
  live: number;
  stage: "main" | "final";
  endless: boolean;
  settings: Settings;
  secret_hash: string;
  secret: string | null;
  muted: string[];
  started_at: number | null;
  finished_at: number | null;
  seconds_left: number | null;
  warnings: string[];
  later_secrets: { first_match: number; secret_hash: string }[];
  ranking_notes: string[];
  admits: boolean;
  seats: Record<string, string>;
  scores_hidden: boolean;
  is_ending: boolean;
  awaits_end: boolean;
  needs_code: boolean;
  closing_time: number | null;
  repeats_scenarios: boolean;
  is_private: boolean;
  round: number;
  debriefed_rounds: number;
  sitting_out: string[];
}

export interface Timeline {
  played: number[];
  means: Record<string, (number | null)[]>;
}

export interface HeadToHead {
  names: string[];
  means: (number | null)[][];
  matches: number[][];
}

export interface Turn {
  seat: string;
  ms: number;
  fault?: Fault;
  note?: string;
  detail?: string;
}

export interface Match<Setup = unknown, Entry = unknown, Scenario = unknown> {
  id: string;
  tournament: string;
  game: string;
  seats: Record<string, string>;
  setup: Setup;
  history: Entry[];
  turns: Turn[];
  ending: Ending | null;
  scores: Record<string, number | null> | null;
  scenario: Scenario | null;
  stage: number;
  dealt_at: number;
  forfeited: string[];
  reason: string;
  waiting: Record<string, number | null>;
  /** Only in a list without histories, where `history` and `turns` are empty. */
  moves?: number;
  /** Added by the feed: the `performance.now()` from which `waiting` counts down. */
  received_at?: number;
}

export interface MatchPage {
  matches: Match[];
  next: string | null;
}

export interface RuleSet {
  name: string;
  game: string;
  summary: string;
  rules: Record<string, unknown>;
  house: Record<string, string>;
  bots: string[];
  renderer: string | null;
  seats: Record<string, string>;
  description: string;
  rules_schema: Schema;
  own_scenario: boolean;
  model_bots: string[];
  has_starter: boolean;
}

/** As much of JSON Schema as the forms read. */
export interface Schema {
  type?: string;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
}

export interface Catalog {
  wheel: string;
  rule_sets: RuleSet[];
  formats: { name: string; summary: string; endless: boolean }[];
}
