// What results/report.py gives the page.

import type { HeadToHead, Match, Tournament } from "/static/lib/types.js";

/** The headings, and then each row's cells. */
export type Cells = string[][];
export type Point = [own: number, theirs: number];

export interface Entrant {
  name: string;
  offers: number[];
  matches: number;
  deals: number;
  points: [...Point, isEfficient: boolean, opponent: string][];
  frontiers: Point[][];
}

export interface Transcript {
  match: Match;
  analysis: unknown;
}

export interface Part {
  name: string;
  title: string;
  standings: Tournament;
  played: number;
  against: string;
  warnings: string[];
  notes: string[];
  differences: Cells;
  grid: HeadToHead;
  behaviours: Record<string, [conduct: Cells, deals: Cells]>;
  entrants: Entrant[];
  usage: Cells;
  settings: string;
  prompts: Record<string, string>;
  transcripts: Transcript[];
}

/** A notebook's figure has `standings` or `transcript` in place of `parts`. */
export interface Data {
  parts?: Part[];
  standings?: Tournament;
  transcript?: Transcript;
  renderers: Record<string, string>;
}
