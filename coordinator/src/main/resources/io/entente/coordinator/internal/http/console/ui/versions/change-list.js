// The difference between two versions of a document, as the server gives it.

import { h } from '../dom.js';
import { count } from '../format.js';
import { printInline } from '../../api/exact-json.js';

/** @typedef {import('../dom.js').Content} Content */
/** @typedef {{path: string, before?: any, after?: any}} Change */

/**
 * How a kind of document writes the parts of a change.
 *
 * @typedef {object} Spelling
 * @property {(path: string) => string} path
 * @property {(value: any) => Content} value
 */

/** @type {Spelling} */
export const AS_JSON = { path: (path) => path, value: printInline };

/**
 * @param {Change[]} changes
 * @param {Spelling} spelling
 * @returns {Content}
 */
export function changeList(changes, spelling) {
  const side = (tag, tone, sign, word, value) =>
    value !== undefined &&
    h(
      tag,
      { 'data-tone': tone },
      h('span.sign', { role: 'img', 'aria-label': word }, sign),
      h('span.prose', spelling.value(value)),
    );
  return (
    changes.length > 0 &&
    h(
      'ul.changes',
      changes.map(({ path, before, after }) =>
        h(
          'li',
          h('bdi.prose', spelling.path(path)),
          h('div', side('del', 'bad', '−', 'Before', before), side('ins', 'good', '+', 'After', after)),
        ),
      ),
    )
  );
}

/**
 * @param {{version: number, changes: Change[], dryRun: boolean}} applied the answer to an edit or a rollback
 * @param {Spelling} spelling
 * @returns {import('../acts/confirm-dialog.js').Answer} it, for the dialog and for the note that follows
 */
export function answerOf({ version, changes, dryRun }, spelling) {
  if (!dryRun) {
    return { effect: `Version ${version} is in force.` };
  } else if (changes.length === 0) {
    return { effect: `The coordinator finds no difference from version ${version}.` };
  }
  return {
    effect: `This makes version ${version + 1}, with ${count(changes.length, 'change')}.`,
    details: h(
      'div.preview',
      { role: 'group', 'aria-label': 'Changes', tabindex: 0 },
      changeList(changes, spelling),
    ),
  };
}
