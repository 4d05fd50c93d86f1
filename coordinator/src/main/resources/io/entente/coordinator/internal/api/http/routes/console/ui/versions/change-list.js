// The difference between two versions of a document, as the server gives it.

import { printInline } from '../../api/exact-json.js';
import { h } from '../dom.js';
import { count } from '../format.js';

/** @import { Applied, Change } from '../../api/documents.js' */
/** @import { ActAnswer } from '../acts/confirm-dialog.js' */
/** @import { Content } from '../content.js' */
/** @import { Tone } from '../icons.js' */

/**
 * How a kind of document writes the parts of a change.
 *
 * @typedef {object} ChangeFormat
 * @property {(path: string) => string} path
 * @property {(value: unknown) => Content} value
 */

/** @type {ChangeFormat} */
export const AS_JSON = { path: (path) => path, value: printInline };

/**
 * @param {Change[]} changes
 * @param {ChangeFormat} changeFormat
 * @returns {Content}
 */
export function changeList(changes, changeFormat) {
  /** @type {(tag: string, tone: Tone, sign: string, word: string, value: unknown) => Content} */
  const side = (tag, tone, sign, word, value) =>
    value !== undefined &&
    h(
      tag,
      { 'data-tone': tone },
      h('span.sign', { role: 'img', 'aria-label': word }, sign),
      h('span.prose', changeFormat.value(value)),
    );
  return (
    changes.length > 0 &&
    h(
      'ul.changes',
      changes.map(({ path, before, after }) =>
        h(
          'li',
          h('bdi.prose', changeFormat.path(path)),
          h('div', side('del', 'bad', '−', 'Before', before), side('ins', 'good', '+', 'After', after)),
        ),
      ),
    )
  );
}

/**
 * @param {Applied} applied the answer to an edit or a rollback
 * @param {ChangeFormat} changeFormat
 * @returns {ActAnswer} the same in words, for the dialog and for the note that follows it
 */
export function describeApplied({ version, changes, dryRun }, changeFormat) {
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
      changeList(changes, changeFormat),
    ),
  };
}
