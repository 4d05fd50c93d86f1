// Every section of the console, in the order of the menu. To remove a feature, delete its folder and its line here.
// All of them load at the start, so that a page still opens when the server is down.

const modules = await Promise.all([
  import('./core/overview/index.js'),
  import('./core/transactions/index.js'),
  import('./features/jobs/index.js'),
  import('./core/participants/index.js'),
  import('./features/rules/index.js'),
  import('./features/config/index.js'),
  import('./core/locks/index.js'),
  import('./features/sequences/index.js'),
  import('./core/cluster/index.js'),
  import('./features/logs/index.js'),
  import('./features/alerts/index.js'),
]);

export const sections = modules.map((module) => module.default);
