// An instance's state, wherever it is shown.

import { words } from '../../ui/format.js';
import { badge } from '../../ui/widgets.js';

/** @import { Content } from '../../ui/content.js' */
/** @import { Tone } from '../../ui/icons.js' */

/** @type {Record<string, Tone>} */
const TONES = { active: 'good', draining: 'parked', blocked: 'bad', isolated: 'warn' };

/**
 * @param {string} state
 * @returns {Content}
 */
export function instanceBadge(state) {
  return badge(TONES[state.toLowerCase()] ?? 'idle', words(state));
}
