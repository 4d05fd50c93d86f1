// The only place that talks to the coordinator.

import { queryString } from '../ui/address.js';
import { parseExactly } from './exact-json.js';
import { token } from './token.js';

/** @import { Query } from '../ui/address.js' */

const TIMEOUT_MS = 10_000;

/** A request that did not succeed. Its status is 0 if nothing answered. */
export class Problem extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }

  /** After anything else the outcome is not known. */
  get changedNothing() {
    return this.status >= 400 && this.status < 500 && this.status !== 408;
  }

  /** The same request would get the same answer. */
  get isRefusal() {
    return this.changedNothing && this.status !== 429;
  }
}

/** Fires `unauthenticated` when the server wants a token, or no longer takes the tab's. */
export const apiEvents = new EventTarget();

/**
 * @param {string} path under `/v1`
 * @param {object} [options]
 * @param {Query} [options.query]
 * @param {object | string} [options.body] a value, or JSON that is written already
 * @param {string} [options.method] by default POST with a body, and otherwise GET
 * @param {boolean} [options.exact] keeps numbers that a double would change; see json.js
 * @param {string} [options.candidate] a token to try, in place of the tab's
 * @param {AbortSignal} [options.signal]
 * @returns {Promise<any>} the answer's JSON
 * @throws {Problem}
 */
export async function request(path, { query = {}, body, method, exact, candidate, signal } = {}) {
  const bearer = candidate ?? token();
  const deadline = AbortSignal.timeout(TIMEOUT_MS);
  let response;
  let text;
  try {
    response = await fetch(`v1${path}${queryString(query)}`, {
      method: method ?? (body ? 'POST' : 'GET'),
      // Otherwise the browser makes a request wait behind an equal one that has no answer yet.
      cache: 'no-store',
      headers: {
        ...(bearer && { Authorization: `Bearer ${bearer}` }),
        ...(body && { 'Content-Type': 'application/json' }),
      },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    text = await response.text();
  } catch {
    throw new Problem(0, 'the coordinator does not answer');
  }
  // An answer to a request from before a sign-in says nothing about the new token.
  if (response.status === 401 && !candidate && bearer === token()) {
    apiEvents.dispatchEvent(new Event('unauthenticated'));
  }
  return read(response, text, exact);
}

function read(response, text, exact) {
  let answer;
  try {
    answer = exact ? parseExactly(text) : JSON.parse(text);
  } catch {
    // Such as a proxy's error page.
    throw new Problem(response.status, `the answer was HTTP ${response.status}, and not the coordinator's JSON`);
  }
  if (!response.ok) {
    throw new Problem(response.status, answer?.detail ?? `the answer was HTTP ${response.status}`);
  }
  return answer;
}
