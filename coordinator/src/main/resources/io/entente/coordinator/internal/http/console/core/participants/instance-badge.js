// An instance's state, wherever it is shown.

import { words } from '../../ui/format.js';
import { badge } from '../../ui/widgets.js';

const TONES = { active: 'good', draining: 'parked', blocked: 'bad', isolated: 'warn' };

/**
 * @param {string} state
 * @returns {import('../../ui/dom.js').Content}
 */
export function instanceBadge(state) {
  return badge(TONES[state.toLowerCase()] ?? 'idle', words(state));
}
