/** The addresses of pages. */

import { withQuery } from "./api.js";

/** @param {string} id */
export const tournamentPage = (id) => `/tournaments/${encodeURIComponent(id)}`;

/** @param {string} id */
export const matchPage = (id) => `/matches/${encodeURIComponent(id)}`;

/**
 * The name is in the query because a path can't hold every name: `..` is one.
 * @type {(tournament: string, name: string) => string}
 */
export const botPage = (tournament, name) => withQuery(`${tournamentPage(tournament)}/bot`, { name });

/** @param {string} tournament */
export const consolePage = (tournament) => withQuery("/host", { tournament });

/** @param {string} id */
export const mediationPage = (id) => withQuery("/council", { id });

/** @param {string} id */
export const joinPage = (id) => `/join/${encodeURIComponent(id)}`;

/** @param {string} id */
export const debriefPage = (id) => `${tournamentPage(id)}/debrief`;
