// The overview, which is the first page.

import overviewPage from './overview-page.js';

/** @import { Section } from '../../shell/section.js' */

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [overviewPage],
};
