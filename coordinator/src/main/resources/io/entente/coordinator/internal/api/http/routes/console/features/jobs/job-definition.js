// What a job's definition means, and who may do what with it.

import { covers, isOperator } from '../../api/permissions.js';
import { h } from '../../ui/dom.js';
import { due, time } from '../../ui/format.js';
import { present } from '../../ui/present.js';
import { badge, empty, panel } from '../../ui/widgets.js';

/** @import { Identity } from '../../api/documents.js' */
/** @import { Content } from '../../ui/content.js' */
/** @import { Job, JobDefinition, JobPlan, TaskPlan } from './documents.js' */

/**
 * @param {{mode?: string}} plan
 * @returns {string}
 */
export function modeOf(plan) {
  return plan.mode?.trim().toLowerCase() ?? 'message';
}

/**
 * @param {JobPlan} plan
 * @returns {string[][]} for each task, those that it follows if it has no `after`: in a saga, the step above
 */
export function impliedOrder(plan) {
  /** @type {string[]} */
  let above = [];
  return plan.branches.map((task) => {
    if (modeOf(plan) !== 'saga' || task.callback) {
      return [];
    }
    const implied = above;
    above = [task.name];
    return implied;
  });
}

/**
 * @param {TaskPlan} task
 * @returns {string | undefined} its part, as the graph's layout knows them
 */
export function partOf({ callback, pivot }) {
  if (callback) {
    return callback.trim().toLowerCase() === 'commit' ? 'afterCommit' : 'afterRollback';
  }
  return pivot ? 'pivot' : undefined;
}

/**
 * @param {TaskPlan} task
 * @returns {string[]} its resource, or its URLs without their secrets
 */
export function targetsOf({ resource, urls }) {
  /** @param {string} url */
  const bare = (url) => url.replace(/\/\/[^/?#]*@/, '//').replace(/[?#].*/s, '');
  return urls ? Object.values(urls).map(bare) : [present(resource)];
}

/**
 * @param {Identity | undefined} identity
 * @param {'operator' | 'caller'} role
 * @param {Job} job
 */
function coversAll(identity, role, job) {
  return job.definition.plan.branches.flatMap(targetsOf).every((target) => covers(identity, role, target));
}

/**
 * @param {Identity | undefined} identity
 * @param {Job} job
 * @returns {boolean} whether the token may start, pause and delete the job
 */
export function mayOperate(identity, job) {
  return coversAll(identity, 'operator', job);
}

/**
 * @param {Identity | undefined} identity
 * @param {Job} job
 * @returns {boolean} whether the token may save the job
 */
export function mayEdit(identity, job) {
  return mayOperate(identity, job) && coversAll(identity, 'caller', job);
}

/**
 * @param {Identity | undefined} identity
 * @returns {boolean} whether the token may save any job; the server judges each task
 */
export function mayCreate(identity) {
  return isOperator(identity) && Boolean(identity?.roles.caller?.length);
}

/** @returns {Content} what stands in the editor's place for a token that may not save */
export function notAllowed() {
  return panel({}, empty('Not allowed', 'Saving a job takes a token that is an operator and a caller of its tasks.'));
}

/**
 * @param {JobDefinition} definition
 * @returns {Content} when it starts
 */
export function scheduleOf({ cron, every, zone }) {
  if (cron) {
    return [h('code', cron), ' ', h('span.muted', zone ?? 'UTC')];
  }
  return every ? `Every ${every}` : 'By hand';
}

/**
 * @param {Job} job
 * @returns {Content} its next due time, or why it has none
 */
export function nextTime({ paused, nextAt, holdUp }) {
  if (paused) {
    return badge('parked', 'Paused');
  }
  return nextAt ? [time(nextAt), ' ', h('span.muted', holdUp ? 'overdue' : due(nextAt))] : '–';
}
