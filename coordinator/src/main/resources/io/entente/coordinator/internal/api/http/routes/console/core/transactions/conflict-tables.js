// The rows that are in the way of an undo.

import { h } from '../../ui/dom.js';
import { count } from '../../ui/format.js';
import { table } from '../../ui/widgets.js';

/** @import { Conflict, ConflictRow } from '../../api/documents.js' */
/** @import { Content } from '../../ui/content.js' */

/** @typedef {'before' | 'after' | 'current'} ImageName */

/** @type {[ImageName, string][]} */
const IMAGES = [
  ['before', 'Before the branch'],
  ['after', 'After the branch'],
  ['current', 'As found'],
];

/**
 * @param {Conflict} conflict
 * @returns {Content} for each row, the columns that differ in its three images
 */
export function conflictTables({ total, rows }) {
  return h(
    'div.conflict',
    rows.map((row) =>
      h('div', { key: row.row }, h('p', h('strong.name', row.row), ': ', h('bdi', row.problem)), imageTable(row)),
    ),
    total > rows.length && h('p.muted', `And ${count(total - rows.length, 'more row')}.`),
  );
}

/** @param {ConflictRow} row */
function imageTable(row) {
  const columns = [...new Set(IMAGES.flatMap(([image]) => Object.keys(row[image] ?? {})))];
  return (
    columns.length > 0 &&
    table(columns, (column) => column, [
      { title: 'Column', cell: (column) => h('span.name', column) },
      ...IMAGES.map(([image, title]) => ({ title, cell: (/** @type {string} */ column) => cell(row, image, column) })),
    ])
  );
}

/**
 * Marks a value that was changed from outside the transaction.
 *
 * @param {ConflictRow} row
 * @param {ImageName} image
 * @param {string} column
 */
function cell(row, image, column) {
  const shown = value(row[image], column);
  return image === 'current' && row.current?.[column] !== row.after?.[column] ? h('mark', shown) : shown;
}

/**
 * @param {ConflictRow[ImageName]} image
 * @param {string} column
 */
function value(image, column) {
  if (!image) {
    return h('em.muted', 'no row');
  } else if (!Object.hasOwn(image, column)) {
    return h('span.muted', '–');
  }
  return image[column] === null ? h('em.muted', 'null') : h('code.prose', image[column]);
}
