// Every page, in the order of the menu. All load at the start, so that they open with the server gone.

/**
 * What a page's module exports as its default.
 *
 * @typedef {object} Page
 * @property {string} path may have variables, as in `/transactions/{xid}`
 * @property {string} [title] a page with one is in the menu; any other is named by its variables
 * @property {string} [name] for one that has neither a title nor variables
 * @property {(visit: import('./visit.js').Visit) => () => import('./dom.js').Content} open starts
 *     its requests, and returns what describes it as it stands
 */

const modules = await Promise.all([
  import('./overview-page.js'),
  import('./search-page.js'),
  import('./transaction-page.js'),
  import('./jobs-page.js'),
  import('./new-job-page.js'),
  import('./job-page.js'),
  import('./edit-job-page.js'),
  import('./run-page.js'),
  import('./participants-page.js'),
  import('./rules-page.js'),
  import('./config-list-page.js'),
  import('./config-page.js'),
  import('./locks-page.js'),
  import('./sequences-page.js'),
  import('./cluster-page.js'),
  import('./lines-page.js'),
]);

/** @type {Page[]} */
export const pages = modules.map((module) => module.default);
