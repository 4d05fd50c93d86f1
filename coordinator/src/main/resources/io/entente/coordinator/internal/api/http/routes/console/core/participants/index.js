// Resources and their instances.

import participantsPage from './participants-page.js';

/** @import { Section } from '../../shell/section.js' */

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [participantsPage],
};
