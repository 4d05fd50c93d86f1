// One stay on a page: what its address says, and the requests that end when it is left.

import { request } from '../api/client.js';
import { address } from '../ui/address.js';

/** @import { Problem } from '../api/client.js' */

const FORBIDDEN_DELAY_MS = 60_000;

/** The latest answer of a route that is asked again and again. */
export class Poller {
  /** @type {any} Kept through silence, when it is stale, but not through a refusal. */
  data;
  /** @type {Problem | undefined} */
  problem;
  /** @type {number | undefined} By the browser's clock. */
  answeredAt;

  #context;
  #path;
  #options;
  #timer;
  #requestId = 0;

  constructor(context, path, options) {
    this.#context = context;
    this.#path = path;
    this.#options = options;
    this.refresh();
  }

  /** Asks now. An answer that is still on its way is ignored. */
  async refresh() {
    const { everyMs = 2000, isFinal, onData, ...asked } = this.#options;
    const { signal } = this.#context;
    const requestId = ++this.#requestId;
    const final = isFinal?.();
    const began = performance.now();
    clearTimeout(this.#timer);
    let data;
    let problem;
    try {
      data = await request(this.#path, { ...asked, signal });
    } catch (thrown) {
      problem = thrown;
    }
    if (signal.aborted || requestId !== this.#requestId) {
      return;
    }
    this.problem = problem;
    if (!problem) {
      this.data = data;
      this.answeredAt = Date.now();
      onData?.(data);
    } else if (problem.isRefusal) {
      this.data = undefined;
    }
    if (problem || !final) {
      // An answer that costs the server much is asked for less often.
      const costMs = problem?.status === 0 ? 0 : performance.now() - began;
      const delayMs = problem?.status === 403 ? FORBIDDEN_DELAY_MS : Math.max(everyMs, 4 * costMs);
      this.#timer = setTimeout(() => this.#refreshWhenSeen(requestId), delayMs);
    }
    this.#context.redraw();
  }

  #refreshWhenSeen(requestId) {
    const { signal } = this.#context;
    if (document.hidden) {
      document.addEventListener('visibilitychange', () => this.#refreshWhenSeen(requestId), { once: true, signal });
    } else if (!signal.aborted && requestId === this.#requestId) {
      this.refresh();
    }
  }
}

/** What a page is given when it opens. */
export class PageContext {
  /** @type {Poller[]} */
  pollers = [];
  #ending = new AbortController();
  #identity;

  /**
   * @param {object} parts
   * @param {() => void} parts.redraw draws the page again, after its state has changed
   * @param {string} [parts.path]
   * @param {string[]} [parts.variables] those of the page's path
   * @param {URLSearchParams} [parts.query]
   * @param {Poller} [parts.identity]
   */
  constructor({ redraw, path, variables, query, identity }) {
    this.redraw = redraw;
    this.path = path;
    this.variables = variables;
    this.query = query;
    this.signal = this.#ending.signal;
    this.#identity = identity;
  }

  /** @returns {{name: string | null, roles: Record<string, string[]>} | undefined} once it is known */
  get identity() {
    return this.#identity.data;
  }

  /**
   * Polls a route while the page is open and its tab is visible.
   *
   * @param {string} path
   * @param {object} [options] those of `request`, and:
   * @param {number} [options.everyMs]
   * @param {() => boolean} [options.isFinal] asked before each request: can its answer change no more?
   * @param {(data: any) => void} [options.onData]
   * @returns {Poller}
   */
  watch(path, options = {}) {
    const poller = new Poller(this, path, options);
    this.pollers.push(poller);
    return poller;
  }

  /**
   * Puts a choice within the page into its address, with no new step for Back.
   *
   * @param {string} name
   * @param {string} value
   */
  choose(name, value) {
    this.query.set(name, value);
    history.replaceState(null, '', address(this.path, this.query));
    this.redraw();
  }

  end() {
    this.#ending.abort();
  }
}
