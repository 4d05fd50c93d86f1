// Global locks.

import locksPage from './locks-page.js';

/** @import { Section } from '../../shell/section.js' */

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [locksPage],
};
