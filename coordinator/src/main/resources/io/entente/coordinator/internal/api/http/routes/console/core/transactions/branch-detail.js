// All that is known of one branch.

import { printExactly } from '../../api/exact-json.js';
import { h } from '../../ui/dom.js';
import { count, number } from '../../ui/format.js';
import { badge, facts } from '../../ui/widgets.js';
import { nextAttempt, resourceLink } from './cause-panel.js';
import { conflictTables } from './conflict-tables.js';

/** @import { Content } from '../../ui/content.js' */
/** @import { BranchState } from './branch-state.js' */
/** @import { TransactionActs } from './transaction-acts.js' */

const NEIGHBOURS_SHOWN = 12;

const PARTS = {
  tcc: 'TCC',
  undo: 'undo log',
  step: 'saga step',
  pivot: 'pivot',
  sender: 'the message’s sender',
  onCommit: 'runs on commit',
  afterCommit: 'callback after commit',
  afterRollback: 'callback after rollback',
};

/** @type {WeakMap<object, string>} Printing up to a mebibyte at every redraw would make the page stutter. */
const printed = new WeakMap();

/**
 * @param {BranchState} branch
 * @param {object} context
 * @param {BranchState[]} context.branches
 * @param {TransactionActs} context.acts
 * @param {(name: string) => void} context.select
 * @returns {Content}
 */
export function branchDetail(branch, { branches, acts, select }) {
  const { conflict } = branch;
  const followers = branches.filter((other) => other.after.includes(branch.name)).map((other) => other.name);
  return h(
    'div.branch',
    { id: 'branch-detail', tabindex: -1 },
    h(
      'div.spread',
      h('h3.row.wraps', h('span.name', branch.name), badge(branch.tone, branch.state)),
      h('div.controls', acts.onBranch(branch)),
    ),
    facts({
      Resource: resourceLink(branch),
      Part: `${PARTS[branch.part] ?? branch.part}${branch.runBy === 'caller' ? ', run by its caller' : ''}`,
      Version: branch.version && h('span.name', branch.version),
      Attempts: number(branch.attempts),
      'Next attempt': nextAttempt(branch),
      After: neighbours(branch.after, select),
      Before: neighbours(followers, select),
    }),
    h('div.payloads', { key: branch.name }, block('Input', json(branch.input)), block('Result', json(branch.result))),
    branch.lastError && block('Last error', h('pre', branch.lastError)),
    conflict &&
      h('details', h('summary', `${count(conflict.total, 'row')} last found in the way`), conflictTables(conflict)),
    branch.urls &&
      h(
        'details',
        h('summary', 'URLs'),
        h(
          'pre',
          Object.entries(branch.urls)
            .map(([phase, url]) => `${phase}: ${url}`)
            .join('\n'),
        ),
      ),
  );
}

/**
 * @param {string} title
 * @param {Content} body
 * @returns {Content}
 */
export function block(title, body) {
  return h('div.block', { key: title }, h('h4', title), body);
}

/**
 * @param {unknown} value from parseExactly
 * @returns {Content}
 */
export function json(value) {
  if (value == null) {
    return h('pre.muted', 'null');
  } else if (typeof value !== 'object') {
    return h('pre', printExactly(value));
  } else if (!printed.has(value)) {
    printed.set(value, printExactly(value));
  }
  return h('pre', printed.get(value));
}

/**
 * @param {string[]} names
 * @param {(name: string) => void} select
 * @returns {Content} a button for each, to stand in `#branch-detail`
 */
export function neighbours(names, select) {
  /** @param {string} name */
  const jump = (name) => {
    select(name);
    // The button that was clicked is about to go, and the focus would be lost with it.
    document.getElementById('branch-detail')?.focus();
  };
  return (
    names.length > 0 &&
    h(
      'span.subjects',
      names
        .slice(0, NEIGHBOURS_SHOWN)
        .map((name) => h('button.link.name', { key: name, type: 'button', onclick: () => jump(name) }, name)),
      names.length > NEIGHBOURS_SHOWN && h('span.muted', `and ${number(names.length - NEIGHBOURS_SHOWN)} more`),
    )
  );
}
