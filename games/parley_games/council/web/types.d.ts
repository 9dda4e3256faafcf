/** A council match, as far as the pages read it. `parley_protocol.council` has the whole of each type. */

import type { Match } from "/static/lib/types.js";

export type Phase = "proposal" | "critique" | "revision" | "synthesis" | "ratification";
export type Plan = Record<string, string>;

/** By issue, and then by option. */
export type ByOption<T> = Record<string, Record<string, T>>;

export interface Option {
  key?: string;
  name: string;
  cost?: number | null;
  tags?: string[];
}

export interface Issue {
  name: string;
  options: Option[];
  estimated?: boolean;
}

export interface Constraints {
  budget_min: number | null;
  budget_max: number | null;
  currency: string | null;
  must_have: string[];
  reject: string[];
  preferences: string[];
  flexibility: string | null;
  unparsed: string[];
  guesses?: { clause: string; constraint: string; term: string }[];
  budget_period?: string | null;
  limits?: { what: string; at_least: number | null; at_most: number | null; unit: string | null }[];
  allergies?: string[];
  budget_min_is_soft?: boolean;
  corrections?: ByOption<boolean>;
}

export interface Setup {
  agenda: { context: string; issues: Issue[]; currency: string | null };
  members: Record<string, { name: string; veto: boolean }>;
  quorum: number;
  rounds: number;
}

export interface Critique {
  stance: "support" | "accept" | "object";
  changes?: Plan;
}

export interface Entry {
  seat: string;
  round: number;
  phase: Phase;
  plan?: Plan;
  critiques?: Record<string, Critique>;
  accept?: boolean;
  message: string;
}

export interface Party {
  name: string;
  constraints: Constraints | null;
  scores: Record<string, Record<string, number>> | null;
  threshold: number | null;
}

export interface View {
  seat: string;
  phase: Phase;
  setup: Setup;
  parties: Record<string, Party>;
  table: Record<string, Plan>;
}

export interface Analysis {
  unsatisfied: string[];
  plans: number;
  passing_plans: number;
  best_plan: Plan | null;
  best_harmony: number | null;
}

export type CouncilMatch = Match<Setup, Entry, { parties: Party[] }>;
