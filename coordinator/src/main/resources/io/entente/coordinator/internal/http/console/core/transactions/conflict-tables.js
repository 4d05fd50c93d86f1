// The rows that are in the way of an undo.

import { h } from '../../ui/dom.js';
import { count } from '../../ui/format.js';
import { table } from '../../ui/widgets.js';

/** @import { Content } from '../../ui/dom.js' */

const VERSIONS = { before: 'Before the branch', after: 'After the branch', current: 'As found' };

/**
 * @param {{total: number, rows: object[]}} conflict
 * @returns {Content} for each row, the columns that differ in its three versions
 */
export function conflictTables({ total, rows }) {
  return h(
    'div.conflict',
    rows.map((row) =>
      h('div', { key: row.row }, h('p', h('strong.name', row.row), ': ', h('bdi', row.problem)), versions(row)),
    ),
    total > rows.length && h('p.muted', `And ${count(total - rows.length, 'more row')}.`),
  );
}

function versions(row) {
  const columns = [...new Set(Object.keys(VERSIONS).flatMap((version) => Object.keys(row[version] ?? {})))];
  return (
    columns.length > 0 &&
    table(columns, (column) => column, [
      { title: 'Column', cell: (column) => h('span.name', column) },
      ...Object.entries(VERSIONS).map(([version, title]) => ({ title, cell: (column) => cell(row, version, column) })),
    ])
  );
}

/** What was changed from outside stands out. */
function cell(row, version, column) {
  const shown = value(row[version], column);
  return version === 'current' && row.current?.[column] !== row.after?.[column] ? h('mark', shown) : shown;
}

function value(version, column) {
  if (!version) {
    return h('em.muted', 'no row');
  } else if (!Object.hasOwn(version, column)) {
    return h('span.muted', '–');
  }
  return version[column] === null ? h('em.muted', 'null') : h('code.prose', version[column]);
}
