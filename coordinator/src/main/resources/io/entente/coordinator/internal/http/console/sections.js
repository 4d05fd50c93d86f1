// Every page, in the order of the menu. All load at the start, so that they open with the server gone.

/**
 * What a page's module exports as its default.
 *
 * @typedef {object} Page
 * @property {string} path may have variables, as in `/transactions/{xid}`
 * @property {string} [title] a page with one is in the menu; any other is named by its variables
 * @property {string} [name] for one that has neither a title nor variables
 * @property {(context: import('./shell/page-context.js').PageContext) => () => import('./ui/dom.js').Content} open starts
 *     its requests, and returns what describes it as it stands
 */

const modules = await Promise.all([
  import('./core/overview/overview-page.js'),
  import('./core/transactions/search-page.js'),
  import('./core/transactions/transaction-page.js'),
  import('./features/jobs/job-list-page.js'),
  import('./features/jobs/editor/new-job-page.js'),
  import('./features/jobs/job-page.js'),
  import('./features/jobs/editor/edit-job-page.js'),
  import('./features/jobs/run-page.js'),
  import('./core/participants/participants-page.js'),
  import('./features/rules/rules-page.js'),
  import('./features/config/config-list-page.js'),
  import('./features/config/config-page.js'),
  import('./core/locks/locks-page.js'),
  import('./features/sequences/sequences-page.js'),
  import('./core/cluster/cluster-page.js'),
  import('./features/logs/log-search-page.js'),
]);

/** @type {Page[]} */
export const pages = modules.map((module) => module.default);
