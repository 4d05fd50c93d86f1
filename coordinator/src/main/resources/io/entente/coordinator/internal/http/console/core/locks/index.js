// Global locks.

import locksPage from './locks-page.js';

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [locksPage],
};
