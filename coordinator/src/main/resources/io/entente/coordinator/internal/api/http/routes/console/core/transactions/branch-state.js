// How each branch of a transaction stands, in the console's terms.

import { words } from '../../ui/format.js';

/** @import { Branch, Call, Transaction } from '../../api/documents.js' */
/** @import { Tone } from '../../ui/icons.js' */

/** @type {Record<string, string | undefined>} The phase of the call that is due, by the branch's status. */
const PHASES = {
  TRYING: 'try',
  RUNNING: 'action',
  CONFIRMING: 'confirm',
  CANCELLING: 'cancel',
  COMPENSATING: 'compensate',
};

/** @type {Record<string, Tone>} */
const TONES = {
  PENDING: 'idle',
  TRIED: 'ready',
  CONFIRMED: 'good',
  DONE: 'good',
  CANCELLED: 'undone',
  COMPENSATED: 'undone',
  SKIPPED: 'skipped',
};

const UNDOABLE = ['tcc', 'undo', 'step'];

const PARKING_EVENTS = ['parked', 'operator-park'];

const PHASE_START_EVENTS = ['commit-decided', 'rollback-decided', 'restored'];

/**
 * What the console works out about a branch from its transaction's history.
 *
 * @typedef {object} BranchProgress
 * @property {string | undefined} phase the phase of the call that it still has to complete, if there is one
 * @property {boolean} called whether that call's turn has come
 * @property {boolean} failing whether that call has failed; `lastError` may be from an earlier phase
 * @property {boolean} undecided whether its transaction is undecided
 * @property {boolean} parkedByOperator whether an operator has parked it, so that "Retry all" leaves it alone
 * @property {boolean} hasConflict whether it is parked because of its `conflict`, a field that stays set afterwards
 * @property {boolean} forbidsManualWork whether its barrier could neither confirm nor undo work done by hand
 */

/** @typedef {Branch & BranchProgress & {tone: Tone, state: string}} BranchState `state` is in words */

/**
 * @param {Transaction} transaction
 * @param {Call[] | undefined} calls if they are known
 * @returns {BranchState[]} a message's sender, then the branches
 */
export function branchesOf(transaction, calls) {
  const { check, branches = [], history = [] } = transaction;
  const lately = history.slice(history.findLastIndex((each) => PHASE_START_EVENTS.includes(each.event)) + 1);
  const failed = new Set(lately.filter((each) => each.event === 'failed').map((each) => each.branch));
  const rejected = new Set(history.filter((each) => each.event === 'rejected').map((each) => each.branch));
  const pending = calls && new Set(calls.filter((call) => call.outcome === 'pending').map((call) => call.branch));
  const undecided = transaction.status === 'ACTIVE';
  const unasked = undecided && !history.some((each) => each.event === 'sender-asked');

  return [...(check ? [check] : []), ...branches].map((branch) => {
    const sender = branch.part === 'sender';
    const phase = PHASES[branch.status] && (sender ? 'check' : PHASES[branch.status]);
    const failing = Boolean(phase) && failed.has(branch.name);
    const called =
      Boolean(phase) && !(sender && unasked) && (failing || branch.parked || (pending?.has(branch.name) ?? true));
    const hasConflict = Boolean(branch.parkedAtConflict);
    const parkedByOperator =
      branch.parked &&
      history.findLast((each) => each.branch === branch.name && PARKING_EVENTS.includes(each.event))?.event ===
        'operator-park';
    const forbidsManualWork =
      undecided && UNDOABLE.includes(branch.part) && !(branch.runBy === 'caller' && transaction.restored);
    const progress = { ...branch, phase, called, failing, undecided, parkedByOperator, hasConflict, forbidsManualWork };
    return { ...progress, ...appearance(progress, rejected.has(branch.name)) };
  });
}

/**
 * @param {Branch & BranchProgress} branch
 * @param {boolean} rejected
 * @returns {{tone: Tone, state: string}}
 */
function appearance({ status, phase, parked, failing, resolved }, rejected) {
  if (parked) {
    return { tone: 'parked', state: `${words(status)}, parked` };
  } else if (failing) {
    return { tone: 'bad', state: `${words(status)}, failing` };
  } else if (resolved) {
    return { tone: 'ready', state: `${rejected ? 'Rejected' : words(status)} by hand` };
  }
  return {
    tone: phase ? 'busy' : (TONES[status] ?? 'idle'),
    state: rejected ? `Rejected, ${words(status).toLowerCase()}` : words(status),
  };
}

/**
 * @param {BranchState[]} branches
 * @returns {BranchState[]} those that hold the transaction up, the parked ones first
 */
export function troubledBranches(branches) {
  return branches
    .filter((branch) => branch.parked || branch.failing)
    .sort((a, b) => Number(b.parked) - Number(a.parked));
}
