// An instance's state, wherever it is shown.

import { words } from './format.js';
import { badge } from './widgets.js';

const TONES = { active: 'good', draining: 'parked', blocked: 'bad', isolated: 'warn' };

/**
 * @param {string} state
 * @returns {import('./dom.js').Content}
 */
export function instanceBadge(state) {
  return badge(TONES[state.toLowerCase()] ?? 'idle', words(state));
}
