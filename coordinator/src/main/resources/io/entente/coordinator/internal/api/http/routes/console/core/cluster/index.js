// The cluster's nodes.

import clusterPage from './cluster-page.js';

/** @import { Section } from '../../shell/section.js' */

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [clusterPage],
};
