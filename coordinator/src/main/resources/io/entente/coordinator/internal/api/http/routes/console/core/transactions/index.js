// The search for transactions, and the page of one transaction.

import searchPage from './search-page.js';
import transactionPage from './transaction-page.js';

/** @import { Section } from '../../shell/section.js' */

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [searchPage, transactionPage],
};
