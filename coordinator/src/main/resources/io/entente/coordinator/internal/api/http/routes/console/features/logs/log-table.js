// Log lines that participants have sent.

import { h } from '../../ui/dom.js';
import { time, words } from '../../ui/format.js';
import { badge, table, xidLink } from '../../ui/widgets.js';

/** @import { Answer } from '../../api/documents.js' */
/** @import { Content } from '../../ui/content.js' */
/** @import { Tone } from '../../ui/icons.js' */

/** @typedef {Answer<'/v1/lines'>} LogLines */
/** @typedef {LogLines['lines'][number]} LogLine */

/** @type {Record<string, Tone>} */
const LEVEL_TONES = { ERROR: 'bad', WARN: 'warn' };

/** Why there may be no lines. */
export const LOG_HINT =
  'Lines come from services that use the SDK’s log appender, which sends what they log inside a transaction.';

/**
 * @param {LogLine[]} lines
 * @param {{withXid: boolean}} options
 * @returns {Content}
 */
export function logTable(lines, { withXid }) {
  /** @param {LogLine} line */
  const branch = (line) => h('div.name.muted', line.branch);
  // A line has no id, and its index changes as new lines come in, so its content is its key.
  return table(lines, (line) => `${line.at} ${line.instance} ${line.message}`, [
    { title: 'Time', cell: (line) => time(line.at, { precise: true }), kind: 'tight' },
    { title: 'Level', cell: level },
    {
      title: 'Application',
      cell: (line) => h('span', { title: `Instance ${line.instance}` }, line.application),
      kind: 'tight',
    },
    withXid
      ? { title: 'Xid and branch', cell: (line) => [xidLink(line.xid, line.branch), branch(line)] }
      : { title: 'Branch', cell: branch },
    { title: 'Message', cell: message, kind: 'wide' },
  ]);
}

/** @param {LogLine} line */
function level(line) {
  return LEVEL_TONES[line.level]
    ? badge(LEVEL_TONES[line.level], words(line.level))
    : h('span.muted', words(line.level));
}

/** @param {LogLine} line */
function message(line) {
  return [
    h('div.prose', h('bdi', line.message), ' ', h('bdi.logger', line.logger)),
    line.error && h('details', h('summary', line.error.split(/\r?\n/, 1)[0]), h('pre', line.error)),
  ];
}
