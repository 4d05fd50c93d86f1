// Log lines: their search page, and their panel on a transaction's page.

import { logPanel, logSearchLink } from './log-panel.js';
import logSearchPage from './log-search-page.js';

/** @import { Section } from '../../shell/section.js' */

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [logSearchPage],
  transactionPanel: logPanel,
  xidSearchLink: logSearchLink,
};
