// The only place that talks to the coordinator.

import { queryString } from '../ui/address.js';
import { parseExactly } from './exact-json.js';
import { token } from './token.js';

/** @import { Query } from '../ui/address.js' */

const TIMEOUT_MS = 10_000;

/**
 * @typedef {object} RequestOptions
 * @property {Query} [query]
 * @property {object | string} [body] a value, or JSON that is written already
 * @property {string} [method] by default POST with a body, and otherwise GET
 * @property {boolean} [exact] keeps numbers that a double would change; see exact-json.js
 * @property {string} [candidate] a token to try, in place of the tab's
 * @property {AbortSignal} [signal]
 */

/** A request that did not succeed. Its status is 0 if nothing answered. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }

  /** Whether the server has certainly changed nothing. After any other problem, the outcome is not known. */
  get changedNothing() {
    return this.status >= 400 && this.status < 500 && this.status !== 408;
  }

  /** Whether the same request would get the same answer, so that it is no use to send it again. */
  get isRefusal() {
    return this.changedNothing && this.status !== 429;
  }
}

/** Fires `unauthenticated` when the server wants a token, or no longer takes the tab's. */
export const apiEvents = new EventTarget();

/**
 * @template T the document that the route answers with
 * @param {string} path under `/v1`
 * @param {RequestOptions} [options]
 * @returns {Promise<T>} the answer's JSON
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
  // If the user has signed in since this request was sent, its 401 is about the old token.
  if (response.status === 401 && !candidate && bearer === token()) {
    apiEvents.dispatchEvent(new Event('unauthenticated'));
  }
  return /** @type {T} */ (read(response, text, exact));
}

/**
 * Waits for a request, and gives its answer or its problem.
 *
 * @template T
 * @param {Promise<T>} asked
 * @returns {Promise<{value?: T, problem?: Problem}>}
 */
export function settled(asked) {
  return asked.then(
    (value) => ({ value }),
    (problem) => ({ problem }),
  );
}

/**
 * @param {Response} response
 * @param {string} text
 * @param {boolean | undefined} exact
 * @returns {unknown}
 */
function read(response, text, exact) {
  let answer;
  try {
    answer = exact ? parseExactly(text) : JSON.parse(text);
  } catch {
    // It may be the error page of a proxy.
    throw new Problem(response.status, `the answer was HTTP ${response.status}, and not the coordinator's JSON`);
  }
  if (!response.ok) {
    throw new Problem(response.status, answer?.detail ?? `the answer was HTTP ${response.status}`);
  }
  return answer;
}
