// Applications' configurations.

import configListPage from './config-list-page.js';
import configPage from './config-page.js';

/** @import { Section } from '../../shell/section.js' */

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [configListPage, configPage],
  stylesheets: [import.meta.resolve('./config.css')],
};
