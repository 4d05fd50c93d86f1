// A list of transactions.

import { h } from './dom.js';
import { age, duration, time } from './format.js';
import { labelLinks, statusBadges, table, xidLink } from './widgets.js';

/**
 * @param {object[]} transactions
 * @returns {import('./dom.js').Content}
 */
export function transactionTable(transactions) {
  return table(transactions, (each) => each.began, [
    { title: 'Xid', cell: (each) => xidLink(each.xid) },
    { title: 'Status', cell: statusBadges },
    { title: 'Mode', cell: (each) => each.mode, kind: 'tight' },
    { title: 'Labels and reason', cell: (each) => [labelLinks(each.labels), reason(each.reason)], kind: 'wide' },
    { title: 'Began', cell: (each) => time(each.createdAt), kind: 'figure' },
    { title: 'Took', cell: took, kind: 'figure' },
  ]);
}

/**
 * @param {{createdAt: string, finishedAt: string | null}} transaction
 * @returns {string} how long it took, or has taken so far
 */
export function took({ createdAt, finishedAt }) {
  return finishedAt ? duration(Date.parse(finishedAt) - Date.parse(createdAt)) : `${age(createdAt)} so far`;
}

function reason(given) {
  return given && h('div.muted.clipped', `${given.code}${given.branch ? ` at ${given.branch}` : ''}: `, h('bdi', given.detail));
}
