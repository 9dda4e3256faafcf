/** What the server tells a host or an entrant, as far as the pages read it. */

import type { Match, Standing, Status } from "./types.js";

export interface Attendee {
  name: string;
  roster: "listed" | "revoked" | "unlisted";
  joined: boolean;
  connected: boolean;
  ready: boolean;
  obstacle:
    | "no worker"
    | "no calls left"
    | "model failing"
    | "old token"
    | "on trial"
    | "loses turns"
    | "cannot start"
    | null;
  prompted: boolean;
  uploaded: boolean;
  upload: Upload | null;
  disqualified: boolean;
  playing: number;
  columns: Record<string, string>;
}

export interface Attendance {
  columns: string[];
  entrants: Attendee[];
}

export interface MyStatus extends Attendee {
  status: Status;
  standing: Standing | null;
  may_submit: boolean;
  versions: Upload[];
}

export interface MyMatch extends Match {
  left_out: string | null;
}

export interface OneSidedPair {
  gainer: string;
  giver: string;
  stage: number;
  deals: number;
  lead: number;
  expected_lead: number;
}

export interface Handout {
  issued: { name: string; token: string }[];
  csv: string;
  kept: string[];
  omitted: string[];
  displaced: string[];
}

export interface RosterPreview {
  rows: Record<string, Record<string, string>>;
  new: string[];
  notices: string[];
}

export interface Budget {
  entrants: string[];
  most_calls: number | null;
  cap: number | null;
  calls: number;
}

export interface Prompt {
  name: string;
  prompt: string;
  submitted_at: number;
  frozen: boolean;
}

export interface Trial {
  verdict: "works" | "loses turns" | "cannot start";
  cause: string;
}

export interface Upload {
  name: string;
  kind: "prompt" | "upload";
  version: number;
  standing: Standing | null;
  key: string;
  filename: string;
  size: number;
  sha256: string;
  submitted_at: number;
  trial: Trial | null;
  in_play: boolean;
}

export interface AuditEntry {
  at: number;
  action: string;
  subject: string;
  reason: string;
}
