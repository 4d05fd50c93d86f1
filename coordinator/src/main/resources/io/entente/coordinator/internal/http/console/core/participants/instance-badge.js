// An instance's state, wherever it is shown.

import { words } from '../../ui/format.js';
import { badge } from '../../ui/widgets.js';

/** @import { Content } from '../../ui/dom.js' */

const TONES = { active: 'good', draining: 'parked', blocked: 'bad', isolated: 'warn' };

/**
 * @param {string} state
 * @returns {Content}
 */
export function instanceBadge(state) {
  return badge(TONES[state.toLowerCase()] ?? 'idle', words(state));
}
