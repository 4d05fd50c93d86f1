// Operators' acts: which to offer, and what they send. The server's dry run is the judge of each.

import { transactionPath } from './address.js';
import { request } from './api.js';
import { confirmAct, UNANSWERED } from './confirm.js';
import { h } from './dom.js';
import { count, number } from './format.js';
import { isOperator } from './session.js';
import { note } from './widgets.js';

/** @typedef {import('./dom.js').Content} Content */

const MOST_AT_ONCE = 1000;

const ACTS = {
  retry: { label: 'Retry', about: 'Calls its waiting and parked branches now, with their retry policies afresh.' },
  rollback: { label: 'Roll back', grave: true, about: 'Nothing can change the decision afterwards.' },
  commit: {
    label: 'Commit',
    grave: true,
    about: 'Only if its initiator or a barrier row shows a commit. Nothing can change the decision afterwards.',
  },
  park: { label: 'Park', about: 'Stops the branch’s retries, so that none repeats work that you do by hand.' },
  resolve: {
    label: 'Resolve',
    grave: true,
    needsNote: true,
    about: 'Records that a person did this branch’s work. The participant is not called for it.',
  },
  keep: {
    label: 'Keep',
    grave: true,
    needsNote: true,
    about: 'The rows in the way stay as they are. The branch’s other rows are restored.',
  },
  restore: {
    label: 'Restore',
    grave: true,
    needsNote: true,
    about: 'Overwrites the rows in the way. The change that was made from outside is lost.',
  },
};

/**
 * @typedef {object} Acts
 * @property {(transaction: object, branches: import('./branches.js').Branch[]) => Content} onTransaction
 * @property {(branch: import('./branches.js').Branch) => Content} onBranch
 * @property {() => Content} whyNone for one who may not act
 * @property {() => Content} outcome what the last act did
 */

/**
 * @param {import('./visit.js').Visit} visit
 * @param {string} xid
 * @param {() => void} onActed
 * @returns {Acts}
 */
export function transactionActs(visit, xid, onActed) {
  const { offer, outcome } = offering(visit, onActed);

  function button(name, branch, extra) {
    const route = `${transactionPath(xid)}${branch ? `/branches/${encodeURIComponent(branch.name)}` : ''}/${name}`;
    const act = {
      ...ACTS[name],
      ...extra,
      subject: h('code', branch ? branch.name : xid),
      async send(order) {
        const { effect, unanswered } = await request(route, { body: order });
        return { effect: effect.startsWith('nothing') ? `There is ${effect}.` : `This ${effect}.`, unanswered };
      },
    };
    return h(
      name === 'retry' ? 'button.primary' : 'button',
      { key: name, type: 'button', onclick: () => offer(act) },
      `${act.label}…`,
    );
  }

  return {
    outcome,
    whyNone: () =>
      visit.identity &&
      !isOperator(visit.identity) &&
      note('idle', 'You may look, but not repair: that takes a token with the operator role.'),
    onTransaction(transaction, branches) {
      if (transaction.finishedAt || !isOperator(visit.identity)) {
        return null;
      }
      const undecided = transaction.status === 'ACTIVE';
      const restored = transaction.history.some((each) => each.event === 'restored');
      const submitted = transaction.history[0].detail.startsWith('submitted');
      const names = [
        (transaction.stuck || branches.some((branch) => branch.failing)) && 'retry',
        undecided && restored && !submitted && !branches.some(decides) && 'commit',
        undecided && !branches.some((branch) => branch.part === 'pivot' && branch.phase) && 'rollback',
      ].filter(Boolean);
      return names.map((name) => button(name));
    },
    onBranch(branch) {
      if (!branch.called || !isOperator(visit.identity)) {
        return null;
      }
      // Before the decision, the answer that a person gives in the branch's place may be a no.
      const resolve = button('resolve', branch, { needsOutcome: branch.undecided });
      return branch.parked
        ? [branch.conflict && [button('keep', branch), button('restore', branch)], resolve]
        : button('park', branch);
    },
  };
}

function decides(branch) {
  return branch.part === 'pivot' || branch.part === 'sender';
}

/**
 * @param {import('./visit.js').Visit} visit
 * @param {URLSearchParams} conditions
 * @param {() => void} onActed
 * @returns {{button: Content, outcome: () => Content}} a retry of all that meet the conditions
 */
export function retryAll(visit, conditions, onActed) {
  const { offer, outcome } = offering(visit, onActed);
  const act = {
    label: 'Retry all',
    subject: 'that match',
    about:
      'Retries every open transaction that meets this search, even those that are not shown. It also calls parked branches, and releases held transactions.',
    async send(order) {
      const query = new URLSearchParams(conditions);
      const effects = [];
      query.set('limit', MOST_AT_ONCE);
      for (let next = ''; next !== null;) {
        query.set('after', next);
        const page = await request('/acts/retry', { query, body: order, signal: visit.signal });
        effects.push(...page.transactions);
        next = page.next;
      }
      const refused = effects.filter((each) => each.refused);
      const refusals =
        refused.length > 0 ? ` It is refused for ${number(refused.length)} more, such as: ${refused[0].effect}.` : '';
      return {
        effect: `This retries ${count(effects.length - refused.length, 'transaction')}.${refusals}`,
        unanswered: false,
      };
    },
  };
  return { outcome, button: h('button', { type: 'button', onclick: () => offer(act) }, 'Retry all…') };
}

function offering(visit, onActed) {
  let result;
  return {
    async offer(act) {
      const done = await confirmAct(act, visit.signal);
      if (done && !visit.signal.aborted) {
        result = done;
        onActed();
        visit.redraw();
        // After that redraw. The button that had the focus may be gone by the next one.
        queueMicrotask(() => document.getElementById('outcome')?.focus());
      }
    },
    outcome: () =>
      result &&
      h(
        'div.page',
        { id: 'outcome', role: 'status', tabindex: -1 },
        note('good', h('strong', 'Accepted. '), result.effect),
        result.unanswered && note('warn', UNANSWERED),
      ),
  };
}
