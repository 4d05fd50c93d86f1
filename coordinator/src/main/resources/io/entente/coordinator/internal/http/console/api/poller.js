// Keeps the answer of a route up to date.

import { request } from './client.js';

/** @import { Problem } from './client.js' */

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
