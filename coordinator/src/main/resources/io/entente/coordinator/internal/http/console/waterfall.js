// A transaction's calls on one time axis. A call is one phase of one branch, through all its attempts.

import { h } from './dom.js';
import { count, duration, now, words } from './format.js';
import { icon } from './icons.js';
import { empty, expander } from './widgets.js';

const SHOWN = 30;

/**
 * @param {() => void} redraw
 * @returns {(transaction: object, branches: import('./branches.js').Branch[], calls: object[]) => import('./dom.js').Content}
 */
export function waterfall(redraw) {
  const rest = expander(redraw);
  return (transaction, branches, calls) => {
    if (calls.length === 0) {
      return empty('No calls', transaction.finishedAt ? 'It finished without any.' : 'They show here as their turns come.');
    }
    const start = Date.parse(transaction.createdAt);
    const end = transaction.finishedAt ? Date.parse(transaction.finishedAt) : now();
    const span = Math.max(end - start, 1);
    const share = (at) => 100 * Math.min(Math.max(((at ? Date.parse(at) : end) - start) / span, 0), 1);
    const decision = transaction.history.find((each) => each.event.endsWith('-decided'));
    const parked = new Set(branches.filter((branch) => branch.parked).map((branch) => branch.name));
    const shown = rest.all ? calls : mostTelling(calls);
    return [
      h(
        'div.scrolls',
        h(
          'table.waterfall',
          h(
            'thead',
            h(
              'tr',
              ['Branch', 'Phase'].map((title) => h('th', { scope: 'col' }, title)),
              h(
                'th.wide',
                { scope: 'col' },
                h(
                  'span.spread',
                  h('span', '0'),
                  decision && h('span.decided', `${words(decision.event)} at ${duration(Date.parse(decision.at) - start)}`),
                  h('span', duration(span)),
                ),
              ),
              h('th.figure', { scope: 'col' }, 'Took'),
              h('th', { scope: 'col' }, 'Outcome'),
            ),
          ),
          h('tbody', shown.map((call) => row(call, { share, end, decision, parked: parked.has(call.branch) }))),
        ),
      ),
      rest.foot(shown.length, calls.length),
    ];
  };
}

/** Of many calls, those that went wrong come before those that were first. */
function mostTelling(calls) {
  const weight = (call) => (call.failures.length > 0 || call.outcome === 'rejected' ? 2 : call.outcome === 'done' ? 0 : 1);
  const chosen = new Set(calls.toSorted((a, b) => weight(b) - weight(a)).slice(0, SHOWN));
  return calls.filter((call) => chosen.has(call));
}

function row(call, { share, end, decision, parked }) {
  const [tone, outcome] = look(call, parked);
  const left = share(call.startedAt);
  return h(
    'tr',
    { key: `${call.branch} ${call.phase} ${call.startedAt}`, 'data-tone': tone },
    h('td', h('span.name', call.branch)),
    h('td.tight', words(call.phase)),
    h(
      'td.wide',
      h(
        'div.track',
        decision && h('span.decision', { style: { left: `${share(decision.at)}%` } }),
        h('span.bar', { 'data-pending': !call.endedAt, style: { left: `${left}%`, width: `${share(call.endedAt) - left}%` } }),
        call.failures.map(({ at, attempt, error }) =>
          h('span.failure', { title: attempt > 0 ? `Attempt ${attempt}: ${error}` : error, style: { left: `${share(at)}%` } }),
        ),
      ),
    ),
    h('td.figure', duration((call.endedAt ? Date.parse(call.endedAt) : end) - Date.parse(call.startedAt))),
    h('td.tight', h('span.row.toned', icon(tone), outcome, call.attempts > 1 && h('span.muted', count(call.attempts, 'attempt')))),
  );
}

function look({ outcome, phase, failures }, parked) {
  if (outcome === 'pending') {
    return parked ? ['parked', 'Parked'] : failures.length > 0 ? ['bad', 'Failing'] : ['busy', 'Pending'];
  } else if (outcome === 'done') {
    return [phase === 'cancel' || phase === 'compensate' ? 'undone' : 'good', 'Done'];
  }
  return [outcome === 'rejected' ? 'warn' : 'skipped', words(outcome)];
}
