// Alerts, on the overview and on the cluster page.

import { alertPanel } from './alert-panel.js';

/** @import { Section } from '../../shell/section.js' */

/** @type {import('../../shell/section.js').Section} */
export default {
  stylesheets: [import.meta.resolve('./alerts.css')],
  banner: alertPanel,
};
