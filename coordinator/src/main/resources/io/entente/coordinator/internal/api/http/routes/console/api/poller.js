// Keeps the answer of a route up to date.

import { request } from './client.js';

/** @import { Query } from '../ui/address.js' */
/** @import { Problem } from './client.js' */

const FORBIDDEN_DELAY_MS = 60_000;

/** @typedef {Pick<Poller<unknown>, 'problem' | 'answeredAt' | 'refresh'>} AnyPoller a poller of any document */

/**
 * @template T
 * @typedef {object} PollOptions
 * @property {Query} [query]
 * @property {boolean} [exact] as for `request`
 * @property {number} [everyMs]
 * @property {() => boolean} [isFinal] is asked before each request; if it says yes, that request is the last
 * @property {(data: T) => unknown} [onData]
 */

/**
 * The latest answer of a route that is asked again and again.
 *
 * @template T the route's document
 */
export class Poller {
  /** @type {T | undefined} It stays, stale, while the server does not answer. A refusal clears it. */
  data;
  /** @type {Problem | undefined} */
  problem;
  /** @type {number | undefined} By the browser's clock. */
  answeredAt;

  #context;
  #path;
  #options;
  /** @type {number | undefined} */
  #timer;
  #requestId = 0;

  /**
   * @param {{signal: AbortSignal, redraw: () => void}} context
   * @param {string} path
   * @param {PollOptions<T>} options
   */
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
    /** @type {T | undefined} */
    let data;
    let problem;
    try {
      data = await request(this.#path, { ...asked, signal });
    } catch (thrown) {
      problem = /** @type {Problem} */ (thrown);
    }
    if (signal.aborted || requestId !== this.#requestId) {
      return;
    }
    this.problem = problem;
    if (!problem) {
      this.data = data;
      this.answeredAt = Date.now();
      onData?.(/** @type {T} */ (data));
    } else if (problem.isRefusal) {
      this.data = undefined;
    }
    if (problem || !final) {
      // A slow route is polled less often, so that open tabs do not add to the load of a busy server.
      const costMs = problem?.status === 0 ? 0 : performance.now() - began;
      const delayMs = problem?.status === 403 ? FORBIDDEN_DELAY_MS : Math.max(everyMs, 4 * costMs);
      this.#timer = setTimeout(() => this.#refreshWhenSeen(requestId), delayMs);
    }
    this.#context.redraw();
  }

  /** @param {number} requestId */
  #refreshWhenSeen(requestId) {
    const { signal } = this.#context;
    if (document.hidden) {
      document.addEventListener('visibilitychange', () => this.#refreshWhenSeen(requestId), { once: true, signal });
    } else if (!signal.aborted && requestId === this.#requestId) {
      this.refresh();
    }
  }
}
