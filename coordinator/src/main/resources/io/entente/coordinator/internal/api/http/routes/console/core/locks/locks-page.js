// The rows that undo-log branches have locked, and who waits for them.

import { h } from '../../ui/dom.js';
import { count, number } from '../../ui/format.js';
import { empty, heading, loaded, panel, statusBadges, table, xidLink } from '../../ui/widgets.js';

/** @import { Lock, Locks } from '../../api/documents.js' */
/** @import { Poller } from '../../api/poller.js' */
/** @import { Page } from '../../shell/section.js' */

const LIMIT = 200;
const WAITERS_SHOWN = 10;

/** @type {Page} */
export default {
  path: '/locks',
  title: 'Locks',
  open(context) {
    /** @type {Poller<Locks>} */
    const locks = context.watch('/locks', { query: { limit: LIMIT } });
    return () => [
      heading(
        'Locks',
        'A row stays locked until its holder decides to commit, or has restored it. To free it, repair the holder.',
      ),
      panel(
        { title: 'Locked rows', aside: locks.data && locks.data.total > 0 && h('span.muted', extent(locks.data)) },
        loaded(locks, list),
      ),
    ];
  },
};

/** @param {Locks} page */
function extent({ locks, total }) {
  return locks.length < total
    ? `${number(locks.length)} of ${number(total)}, first those with waiters`
    : count(total, 'row');
}

/** @param {Locks} page */
function list({ locks }) {
  if (locks.length === 0) {
    return empty('No row is locked', 'Only transactions in undo-log mode take locks.');
  }
  return table(locks, (lock) => `${lock.store} ${lock.row}`, [
    { title: 'Row', cell: (lock) => h('span.name', lock.row) },
    { title: 'Holder', cell: (lock) => xidLink(lock.xid) },
    { title: 'Its status', cell: statusBadges },
    { title: 'Waiters, in order', cell: waiters, kind: 'wide' },
    { title: 'Barrier store', cell: (lock) => h('span.name.muted', lock.store) },
  ]);
}

/** @param {Lock} lock */
function waiters(lock) {
  const rest = lock.waiters.length - WAITERS_SHOWN;
  return lock.waiters.length === 0
    ? h('span.muted', '–')
    : h(
        'div.subjects',
        lock.waiters.slice(0, WAITERS_SHOWN).map((xid) => xidLink(xid)),
        rest > 0 && h('span.muted', `and ${number(rest)} more`),
      );
}
