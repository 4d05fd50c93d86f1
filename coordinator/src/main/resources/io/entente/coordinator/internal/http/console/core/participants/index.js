// Resources and their instances.

import participantsPage from './participants-page.js';

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [participantsPage],
};
