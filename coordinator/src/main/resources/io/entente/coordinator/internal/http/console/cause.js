// Why a transaction has not finished, or why it rolled back, with the acts that would mend it.

import { address } from './address.js';
import { troubled } from './branches.js';
import { conflictTables } from './conflict.js';
import { h } from './dom.js';
import { count, due, number, words } from './format.js';
import { icon } from './icons.js';
import { facts } from './widgets.js';

const SHOWN = 2;

const REASONS = {
  rejected: (branch) => [' because ', branch, ' was rejected'],
  failed: (branch) => [' because ', branch, ' failed'],
  timeout: () => ' because its deadline passed',
  requested: () => ' on request',
  deadlock: () => ' because it was in a deadlock',
};

/**
 * @param {object} transaction
 * @param {import('./branches.js').Branch[]} branches
 * @param {import('./acts.js').Acts} acts
 * @returns {import('./dom.js').Content} nothing for one that has committed
 */
export function cause(transaction, branches, acts) {
  const trouble = troubled(branches);
  const others = trouble.length - SHOWN;
  const [tone, parts] = transaction.finishedAt
    ? ['undone', []]
    : transaction.held
      ? ['parked', [held()]]
      : trouble.length > 0
        ? [trouble[0].tone, trouble.slice(0, SHOWN).map((branch) => holdUp(branch, acts))]
        : [transaction.stuck ? 'bad' : 'busy', [waiting(transaction, branches, acts)]];
  const controls = !transaction.finishedAt && acts.onTransaction(transaction, branches);
  return (
    (parts.length > 0 || transaction.reason) &&
    h(
      'section.panel.cause',
      { id: 'cause', 'data-tone': tone },
      parts,
      others > 0 && !transaction.held && h('p.muted', `${count(others, 'more branch is', 'more branches are')} failing or parked; see below.`),
      transaction.reason && rollback(transaction),
      controls,
    )
  );
}

function part(key, tone, title, ...body) {
  return h('div.hold-up', { key }, h('h2', { 'data-tone': tone }, icon(tone), h('span', title)), body);
}

function holdUp(branch, acts) {
  const atRows = branch.parked && branch.conflict;
  const what = atRows ? 'found rows in its way' : branch.parked ? 'is parked' : 'keeps failing';
  return part(
    branch.name,
    branch.tone,
    [`${atRows ? 'The undo' : words(branch.phase)} of `, h('code', branch.name), ` ${what}`],
    atRows ? conflictTables(branch.conflict) : branch.failing && h('pre.error', branch.lastError),
    h(
      'div.spread',
      facts({
        Resource: resourceLink(branch),
        Attempts: number(branch.attempts),
        'Next attempt': nextAttempt(branch),
      }),
      acts.onBranch(branch),
    ),
    h('p.muted', advice(branch)),
  );
}

function advice({ parked, conflict, part: role }) {
  if (parked && conflict) {
    return 'It has restored nothing, and keeps its locks. Keep leaves these rows as they are; restore overwrites them. Either restores its other rows.';
  } else if (parked) {
    return 'Nothing more happens until someone acts. Mend the participant and retry, or do the branch’s work by hand and resolve it.';
  }
  const decides = role === 'pivot' || role === 'sender' ? 'Its answer is the decision. ' : '';
  return `${decides}It goes on by itself once the participant works. To do its work by hand, park it first.`;
}

/**
 * @param {import('./branches.js').Branch} branch
 * @returns {string | undefined} when its call is made again, if it owes one
 */
export function nextAttempt({ parked, nextAttemptAt, failing }) {
  if (parked) {
    return 'none while it is parked';
  }
  return nextAttemptAt ? due(nextAttemptAt) : failing ? 'as soon as it can be called' : undefined;
}

/**
 * @param {import('./branches.js').Branch} branch
 * @returns {import('./dom.js').Content} its resource, as a link to its instances if it has any
 */
export function resourceLink({ resource, urls }) {
  return urls ? h('span.name', resource) : h('a.name', { href: address('/participants', { name: resource }) }, resource);
}

function held() {
  return part(
    '',
    'parked',
    'It came from a backup undecided, and is held',
    h(
      'p',
      'It may have been decided either way since, so read its branches’ barrier rows first. Retry a submitted plan or a message. ',
      'Commit an open transaction if its initiator or any barrier row shows a commit, and otherwise roll it back.',
    ),
  );
}

function waiting(transaction, branches, acts) {
  const called = branches.filter((branch) => branch.called);
  const [first] = called;
  const tone = transaction.stuck ? 'bad' : 'busy';
  const deadline = transaction.deadline && due(transaction.deadline);
  if (first) {
    const byCaller = first.runBy === 'caller' && transaction.status === 'ACTIVE' && first.part !== 'sender';
    return part(
      first.name,
      tone,
      [
        byCaller ? 'It waits for the caller to report ' : `It waits for ${words(first.phase)} of `,
        h('code', first.name),
        called.length > 1 && `, and ${count(called.length - 1, 'other')}`,
      ],
      h(
        'div.spread',
        facts({ Resource: resourceLink(first), 'Next attempt': nextAttempt(first), 'Rolls back if undecided': deadline }),
        transaction.stuck && acts.onBranch(first),
      ),
    );
  } else if (transaction.status !== 'ACTIVE') {
    return part('', tone, 'It is decided, and its calls are yet to be made');
  }
  return transaction.check
    ? part('', tone, 'It waits for its sender to commit', deadline && h('p.muted', `If the sender stays quiet, it is asked ${deadline}.`))
    : part('', tone, 'It is open, and waits for its initiator to commit', deadline && h('p.muted', `Otherwise it rolls back ${deadline}.`));
}

function rollback({ reason: { code, branch, detail }, finishedAt }) {
  return part(
    '/reason',
    'undone',
    [finishedAt ? 'It rolled back' : 'It is rolling back', REASONS[code]?.(branch ? h('code', branch) : 'a branch')],
    detail && h('pre', detail),
  );
}
