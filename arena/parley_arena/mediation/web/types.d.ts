/** A mediation, as far as the page reads it. `parley_protocol.mediation` has the whole of each type. */

import type { Constraints, Issue, Plan } from "/static/games/council/types.js";

export type { Option } from "/static/games/council/types.js";

export interface Choices {
  context: string;
  issues: Issue[];
  currency: string | null;
  aliases: Record<string, string[]>;
  quorum: number | null;
  rounds: number;
  disclosure: string;
}

export interface Request extends Choices {
  stakeholders: {
    name: string;
    description: string;
    constraints: string | Constraints | null;
    words: string;
    veto: boolean;
  }[];
}

export interface CouncilInfo {
  provider: string | null;
  needs_token: boolean;
  demos: { name: string; title: string; request: Request }[];
}

export interface Check {
  constraint: string;
  value: string | number;
  verdict: "met" | "violated" | "unknown";
  reason: string;
}

export interface Cell {
  key: string;
  verdict: Check["verdict"];
  reason: string;
  can_correct: boolean;
  is_asked_again: boolean;
}

export interface Answer {
  name: string;
  words: string;
  small_talk: string[];
  taps: Record<string, { suits: boolean; basis: string }>;
  confirmed: Record<string, string>;
  is_shared: boolean;
}

export interface OwnRow {
  answer: Answer;
  constraints: Constraints;
  notice: string | null;
  question: string | null;
  cells: Cell[];
  basis: Record<string, string>;
  is_confirmed: boolean;
}

export interface Poll {
  choices: Choices;
  url: string;
  qr: string[];
  provider: string | null;
  expires_at: number | null;
  is_organiser: boolean;
  people: { name: string; is_confirmed: boolean; words: string | null }[];
  rows: OwnRow[];
  mediation: string | null;
  result: {
    status: Reply["status"];
    choices: Plan;
    cost: number | null;
    currency: string | null;
    explanation: string;
    to_check: string[];
    conflict: string[];
    fixes: string[];
    debate: [string, string][];
  } | null;
}

export interface Agent {
  name: string;
  seat: string;
  constraints: Constraints;
  utility: number;
  veto: boolean;
  satisfied: boolean;
  accepted: boolean;
  checks: Check[];
  preferences_met: string[];
  unread: string[];
}

export interface Concession {
  best_utility: number;
  final_utility: number;
  concession: number;
  gave_up: { issue: string; wanted: string; got: string }[];
  rounds: { round: number; utility: number }[];
}

/** New constraints, by name. */
export type Changes = Record<string, Constraints>;

export interface Reply {
  id: string;
  is_valid: boolean;
  is_what_if: boolean;
  status: "agreed" | "needs_checking" | "no_agreement";
  to_check: string[];
  expires_at: number | null;
  harmony_score: number;
  final_plan: {
    choices: Plan;
    cost: number | null;
    currency: string | null;
    summary: string;
    explanation: string;
    brief: Record<string, string[]> | null;
  };
  warnings: string[];
  conflict: { summary: string; constraints: { stakeholder: string; text: string }[] } | null;
  fixes: { summary: string; changes: Changes }[];
  concessions: Record<string, Concession>;
  agents: Agent[];
  options_source: "request" | "estimated" | "brief";
  issues: Issue[];
  request: Request;
  messages: { reasoning_trace: string }[];
  metrics: {
    rounds: number;
    round_seconds: number[];
    total_seconds: number;
    messages: number;
    lost_turns: number;
    plans: number;
    passing_plans: number;
  };
}
