// Rules: their page, and the buttons that drain or block an instance.

import { instanceActs } from './instance-acts.js';
import rulesPage from './rules-page.js';

/** @import { Section } from '../../shell/section.js' */

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [rulesPage],
  stylesheets: [import.meta.resolve('./rules.css')],
  instanceActs,
};
