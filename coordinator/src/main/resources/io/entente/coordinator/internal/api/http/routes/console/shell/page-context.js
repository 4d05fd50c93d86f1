// What a page knows while it is open: its address, who is signed in, and the requests that end when it is left.

import { Poller } from '../api/poller.js';
import { address } from '../ui/address.js';

/** @import { Identity } from '../api/documents.js' */
/** @import { AnyPoller, PollOptions } from '../api/poller.js' */
/** @import { Section } from './section.js' */

/** What a page is given when it opens. */
export class PageContext {
  /** @type {AnyPoller[]} */
  pollers = [];
  #ending = new AbortController();
  #identity;

  /**
   * @param {object} parts
   * @param {() => void} parts.redraw draws the page again, after its state has changed
   * @param {string} [parts.path]
   * @param {string[]} [parts.variables] those of the page's path
   * @param {URLSearchParams} [parts.query]
   * @param {Poller<Identity>} [parts.identity]
   * @param {Section[]} [parts.sections]
   */
  constructor({ redraw, path = '/', variables = [], query = new URLSearchParams(), identity, sections = [] }) {
    this.redraw = redraw;
    this.path = path;
    this.variables = variables;
    this.query = query;
    this.sections = sections;
    this.signal = this.#ending.signal;
    this.#identity = identity;
  }

  /** @returns {Identity | undefined} once it is known */
  get identity() {
    return this.#identity?.data;
  }

  /**
   * Polls a route while the page is open and its tab is visible.
   *
   * @template T the route's document
   * @param {string} path
   * @param {PollOptions<T>} [options]
   * @returns {Poller<T>}
   */
  watch(path, options = {}) {
    const poller = new Poller(this, path, options);
    this.pollers.push(poller);
    return poller;
  }

  /**
   * Puts a choice within the page into its address, without adding a step to the browser's history.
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
