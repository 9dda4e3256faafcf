/** A mediation, as far as the page reads it. `parley_protocol.mediation` has the whole of each type. */

import type { ByOption, Constraints, Issue, Plan } from "/static/games/council/types.js";

export interface Request {
  context: string;
  stakeholders: {
    name: string;
    description: string;
    constraints: string | Constraints | null;
    words: string;
    scores?: ByOption<number> | null;
    veto: boolean;
  }[];
  issues: Issue[] | null;
  currency: string | null;
  aliases: Record<string, string[]>;
  quorum: number | null;
  rounds: number;
  disclosure: string;
}

export interface CouncilInfo {
  has_model: boolean;
  needs_token: boolean;
  days_kept: number;
  demos: { name: string; title: string; request: Request }[];
}

export interface Extraction extends Constraints {
  extractor: "rules" | "gemini";
  notice: string | null;
}

export interface Check {
  constraint: string;
  value: string | number;
  verdict: "met" | "violated" | "unknown";
  reason: string;
}

export interface Cell {
  stakeholder: string;
  issue: string;
  option: string;
  verdict: Check["verdict"];
  reason: string;
  is_corrected: boolean;
  can_correct: boolean;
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
