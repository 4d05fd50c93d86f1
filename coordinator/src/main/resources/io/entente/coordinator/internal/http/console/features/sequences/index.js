// Sequences.

import sequencesPage from './sequences-page.js';

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [sequencesPage],
};
