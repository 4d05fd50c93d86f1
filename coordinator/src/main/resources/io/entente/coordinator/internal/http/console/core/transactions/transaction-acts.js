// Operators' acts: which to offer, and what they send. The server's dry run is the judge of each.

import { request } from '../../api/client.js';
import { isOperator } from '../../api/permissions.js';
import { actRunner } from '../../ui/acts/act-runner.js';
import { transactionPath } from '../../ui/address.js';
import { h } from '../../ui/dom.js';
import { count, words } from '../../ui/format.js';
import { note } from '../../ui/widgets.js';

/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { Content } from '../../ui/dom.js' */
/** @import { BranchState } from './branch-state.js' */

const ACTS = {
  retry: { label: 'Retry', about: 'Calls its waiting and parked branches now, with their retry policies afresh.' },
  rollback: { label: 'Roll back', irreversible: true, about: 'Nothing can change the decision afterwards.' },
  commit: {
    label: 'Commit',
    irreversible: true,
    about: 'Only if its initiator or a barrier row shows a commit. Nothing can change the decision afterwards.',
  },
  park: { label: 'Park', about: 'Stops the branch’s retries, so that none repeats work that you do by hand.' },
  resolve: {
    label: 'Resolve',
    irreversible: true,
    needsNote: true,
    about: 'Records that a person did this branch’s work. The participant is not called for it.',
  },
  keep: {
    label: 'Keep',
    irreversible: true,
    needsNote: true,
    about: 'The rows that are shown stay as they are, and the branch’s other rows are restored. If another row has changed since, the branch is parked again.',
  },
  restore: {
    label: 'Restore',
    irreversible: true,
    needsNote: true,
  },
};

const RELEASE = {
  irreversible: true,
  about:
    'Releases it: its calls are made again, and it may then commit. If its caller heard of a rollback and it has no pivot, roll it back instead.',
};

const SENDER_ADVICE =
  'First insert the sender’s barrier row as CANCELLED, as the check would. If that succeeds, the outcome is rejected. If a TRIED row is there, it is done.';

/**
 * @typedef {object} TransactionActs
 * @property {(transaction: object, branches: BranchState[]) => Content} onTransaction
 * @property {(branch: BranchState) => Content} onBranch
 * @property {() => Content} whyNotAllowed for one who may not act
 * @property {() => Content} outcome what the last act did
 */

/**
 * @param {PageContext} context
 * @param {string} xid
 * @param {() => void} onActed
 * @returns {TransactionActs}
 */
export function transactionActs(context, xid, onActed) {
  const { offer, outcome } = actRunner(context, onActed);

  function button(name, branch, extra) {
    const route = `${transactionPath(xid)}${branch ? `/branches/${encodeURIComponent(branch.name)}` : ''}/${name}`;
    const act = {
      ...ACTS[name],
      ...extra,
      subject: [branch && [`${words(branch.phase)} of `, h('code', branch.name), ' in '], h('code', xid)],
      async send(actRequest) {
        // Another person's act may have found other rows than those that this page shows.
        const seal = name === 'keep' || name === 'restore' ? branch.conflict.seal : undefined;
        const { effect, unanswered } = await request(route, { body: { ...actRequest, seal } });
        return { effect: effect.startsWith('nothing') ? `There is ${effect}.` : `This ${effect}.`, unanswered };
      },
    };
    return h(
      name === 'retry' && !act.irreversible ? 'button.primary' : 'button',
      { key: name, type: 'button', onclick: () => offer(act) },
      `${act.label}…`,
    );
  }

  return {
    outcome,
    whyNotAllowed: () =>
      context.identity &&
      !isOperator(context.identity) &&
      note('idle', 'You may look, but not repair: that takes a token with the operator role.'),
    onTransaction(transaction, branches) {
      if (transaction.finishedAt || !isOperator(context.identity)) {
        return null;
      }
      const undecided = transaction.status === 'ACTIVE';
      const { restored, held } = transaction;
      const initiatorDecides = transaction.open && !branches.some(decides);
      // Nobody is left to commit a held one, so releasing it would only start its deadline.
      const mayRetry = held ? !initiatorDecides : transaction.stuck || branches.some((branch) => branch.failing);
      return [
        mayRetry && button('retry', undefined, held && RELEASE),
        undecided && restored && initiatorDecides && button('commit'),
        undecided && !branches.some((branch) => branch.part === 'pivot' && branch.phase) && button('rollback'),
      ];
    },
    onBranch(branch) {
      if (!branch.called || !isOperator(context.identity)) {
        return null;
      } else if (!branch.parked) {
        return button('park', branch);
      }
      const conflictActs = branch.hasConflict && [
        button('keep', branch),
        button('restore', branch, {
          about: `Overwrites ${count(branch.conflict.total, 'row')} in the way. The change that was made from outside is lost.`,
        }),
      ];
      // Before the decision, the answer that a person gives in the branch's place may be a no.
      const resolving = { needsOutcome: branch.undecided, ...(branch.part === 'sender' && { about: SENDER_ADVICE }) };
      return [conflictActs, !branch.parkedByOperator && !branch.hasConflict && button('park', branch), button('resolve', branch, resolving)];
    },
  };
}

function decides(branch) {
  return branch.part === 'pivot' || branch.part === 'sender';
}
