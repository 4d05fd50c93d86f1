// Sequences.

import sequencesPage from './sequences-page.js';

/** @import { Section } from '../../shell/section.js' */

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [sequencesPage],
};
