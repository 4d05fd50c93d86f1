// What log lines add to the page of a transaction.

import { address } from '../../ui/address.js';
import { h } from '../../ui/dom.js';
import { empty, loaded, panel } from '../../ui/widgets.js';
import { LOG_HINT, logTable } from './log-table.js';

/** @import { Poller } from '../../api/poller.js' */
/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { View } from '../../ui/content.js' */
/** @import { LogLines } from './log-table.js' */

const LINES = 20;

/**
 * @param {PageContext} context
 * @param {string} xid
 * @returns {View}
 */
export function logPanel(context, xid) {
  // Lines may arrive after the transaction has finished, so the polling never stops.
  /** @type {Poller<LogLines>} */
  const logs = context.watch('/lines', { query: { xid, limit: LINES }, everyMs: 5000 });
  return () =>
    panel(
      {
        id: 'logs',
        title: 'Latest log lines',
        aside: h('a', { href: address('/lines', { xid }) }, 'Search its lines'),
      },
      loaded(logs, ({ lines, next }) => {
        if (lines.length > 0) {
          return logTable(lines, { withXid: false });
        }
        return next
          ? empty('None among the newest lines', 'The search looks further back.')
          : empty('No log lines', LOG_HINT);
      }),
    );
}

/** @param {string} xid */
export function logSearchLink(xid) {
  return h('a', { href: address('/lines', { xid }) }, 'look for its log lines');
}
