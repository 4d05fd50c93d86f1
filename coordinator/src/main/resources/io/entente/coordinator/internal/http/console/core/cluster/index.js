// The cluster's nodes.

import clusterPage from './cluster-page.js';

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [clusterPage],
};
