// How a job's runs are shown and linked, on any page.

import { address } from '../../ui/address.js';
import { h } from '../../ui/dom.js';
import { time, words } from '../../ui/format.js';
import { badge } from '../../ui/widgets.js';
import { runPath } from './paths.js';

/** @import { Content } from '../../ui/content.js' */
/** @import { Tone } from '../../ui/icons.js' */

/** @type {Record<string, Tone>} */
const TONES = { running: 'busy', failed: 'bad', done: 'good', 'rolled-back': 'undone' };
const XID = /job:([^:\s]+):(\d{4}-[\d-]+T[\d:.]+Z)/;

/**
 * @param {{state: string}} run
 * @returns {Content}
 */
export function runBadge({ state }) {
  return badge(TONES[state] ?? 'idle', words(state));
}

/**
 * @param {{job: string, dueAt: string}} run
 * @returns {Content} its due time, as a link to it
 */
export function runLink(run) {
  return h('a', { href: address(runPath(run)) }, time(run.dueAt));
}

/**
 * @param {string} xid
 * @returns {Content} a link to the run that this transaction is, if it is one
 */
export function runLinkOf(xid) {
  const found = XID.exec(xid);
  const [, job, dueAt] = found ?? [];
  return (
    found?.[0] === xid &&
    !Number.isNaN(Date.parse(dueAt)) &&
    h('a', { href: address(runPath({ job, dueAt })) }, h('span.name', job), ', due ', time(dueAt))
  );
}

/**
 * @param {string} reason a job's `holdUp`
 * @returns {Content} the same, with a link in place of the xid of a run
 */
export function holdUpText(reason) {
  const found = XID.exec(reason);
  if (!found || Number.isNaN(Date.parse(found[2]))) {
    return reason;
  }
  const [xid, job, dueAt] = found;
  return [reason.slice(0, found.index), 'due ', runLink({ job, dueAt }), reason.slice(found.index + xid.length)];
}
