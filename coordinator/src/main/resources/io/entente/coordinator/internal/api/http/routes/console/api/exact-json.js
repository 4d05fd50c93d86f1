// JSON whose numbers stay as they were written. A double would round a 64-bit id or a long decimal.

import { visible } from '../ui/dom.js';

/**
 * @param {string} text
 * @returns {unknown} its value, with raw JSON in place of each number that would not print the same
 */
export function parseExactly(text) {
  return JSON.parse(text, (key, value, context) =>
    typeof value === 'number' && String(value) !== context.source ? JSON.rawJSON(context.source) : value,
  );
}

/**
 * @param {unknown} value from parseExactly
 * @returns {string} indented JSON, with invisible characters as escapes
 */
export function printExactly(value) {
  return visible(JSON.stringify(value, null, 2), (character) =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}

/**
 * @param {unknown} value from parseExactly
 * @returns {string} the same on one line, with spaces at which it can wrap
 */
export function printInline(value) {
  return printExactly(value).replace(/(,?)\n */g, (all, comma) => comma && ', ');
}
