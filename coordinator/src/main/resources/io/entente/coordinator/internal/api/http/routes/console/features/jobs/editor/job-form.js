// Turns a job's definition into the editor's form, and back. A field that the editor does not show, or that
// nobody changed, is saved exactly as it was loaded.

import { Problem } from '../../../api/client.js';
import { parseExactly, printExactly } from '../../../api/exact-json.js';
import { present } from '../../../ui/present.js';
import { impliedOrder, modeOf, partOf, targetsOf } from '../job-definition.js';

/** @import { JobDefinition, JobPlan, Retry, TaskPlan } from '../documents.js' */

/** @type {Retry} The server's default for a message. A task's own policy replaces all of it, the delays too. */
const MESSAGE_RETRY = { initial: '1s', max: '1m', maxAttempts: 5 };

/**
 * Plain JSON, so that it can be a draft. Its fields are text, as it was typed.
 *
 * @typedef {object} JobForm
 * @property {string} name
 * @property {'hand' | 'cron' | 'every'} timing
 * @property {string} cron
 * @property {string} every
 * @property {string} zone
 * @property {string} missed
 * @property {string} overlap
 * @property {string} mode
 * @property {string} original the definition without its tasks, as JSON
 * @property {TaskForm[]} tasks
 */

/**
 * @typedef {object} TaskForm
 * @property {string} id it outlasts a change of name
 * @property {string} name
 * @property {string} resource
 * @property {string} input
 * @property {string} split
 * @property {string} callTimeout
 * @property {string} attempts
 * @property {string[]} after ids, with a saga's implied order spelled out
 * @property {string} [part]
 * @property {string} [url] the first, if it has URLs in place of a resource
 * @property {string} original as JSON
 */

/** A problem that one task is at fault for. */
export class TaskProblem extends Problem {
  /**
   * @param {TaskForm} task
   * @param {string} detail
   * @param {number} [status]
   */
  constructor(task, detail, status = 400) {
    super(status, `task "${task.name}": ${detail}`);
    this.taskId = task.id;
  }
}

/**
 * @param {string} name
 * @param {JobDefinition} definition from parseExactly
 * @returns {JobForm}
 */
export function formOf(name, definition) {
  const { cron, every, zone, missed, overlap, plan } = definition;
  const ids = new Map(plan.branches.map((branch, index) => [branch.name, String(index)]));
  const implied = impliedOrder(plan);
  return {
    name,
    timing: cron ? 'cron' : every ? 'every' : 'hand',
    cron: cron ?? '',
    every: every ?? '',
    zone: zone ?? '',
    missed: chosen(missed, 'all'),
    overlap: chosen(overlap, 'wait'),
    mode: modeOf(plan),
    original: JSON.stringify({ ...definition, plan: { ...plan, branches: undefined } }),
    tasks: plan.branches.map((branch, index) => ({
      ...taskFormOf(branch),
      id: String(index),
      after: (branch.after ?? implied[index]).map((earlier) => present(ids.get(earlier))),
    })),
  };
}

/**
 * @param {TaskPlan} branch as a plan has it
 * @returns {Omit<TaskForm, 'id' | 'after'>}
 */
export function taskFormOf(branch) {
  return {
    name: branch.name,
    resource: branch.resource ?? '',
    input: branch.input == null ? '' : printExactly(branch.input),
    split: String(branch.split ?? ''),
    callTimeout: branch.callTimeout ?? '',
    attempts: String(branch.retry?.maxAttempts ?? ''),
    part: partOf(branch),
    url: branch.urls && targetsOf(branch)[0],
    original: JSON.stringify(branch),
  };
}

/**
 * @param {JobForm} form
 * @returns {JobDefinition}
 * @throws {TaskProblem}
 */
export function definitionOf(form) {
  const original = originalDefinition(form);
  /** @type {(field: 'missed' | 'overlap', usual: string) => string | undefined} */
  const changed = (field, usual) => (chosen(original[field], usual) === form[field] ? original[field] : form[field]);
  const names = new Map(form.tasks.map((task) => [task.id, task.name.trim()]));
  const plan = { ...original.plan, branches: form.tasks.map((task) => branchOf(task, original.plan)) };
  impliedOrder(plan).forEach((implied, index) => {
    const after = form.tasks[index].after.map((id) => present(names.get(id)));
    if (plan.branches[index].after || String(after) !== String(implied)) {
      plan.branches[index].after = after;
    }
  });
  return {
    ...original,
    cron: form.timing === 'cron' ? form.cron : undefined,
    every: form.timing === 'every' ? form.every.trim() : undefined,
    zone: form.timing === 'cron' ? form.zone.trim() || undefined : original.zone,
    missed: changed('missed', 'all'),
    overlap: changed('overlap', 'wait'),
    plan,
  };
}

/**
 * @param {TaskForm} task
 * @param {JobForm} form
 * @returns {string} how many attempts it has while its field is empty
 */
export function usualAttempts(task, form) {
  const retry = retryOf({ ...task, attempts: '' }, originalTask(task), originalDefinition(form).plan);
  const policy = retry ?? inheritedRetry(originalDefinition(form).plan);
  return policy ? String(policy.maxAttempts ?? (isNever(policy) ? 1 : 'no limit')) : '';
}

/**
 * @param {JobForm} form
 * @returns {JobDefinition} whose plan lacks its `branches`
 */
function originalDefinition(form) {
  return /** @type {JobDefinition} */ (parseExactly(form.original));
}

/** @param {TaskForm} task */
function originalTask(task) {
  return /** @type {TaskPlan} */ (parseExactly(task.original));
}

/**
 * @param {string | undefined} given a choice in any letter case
 * @param {string} usual the default
 */
function chosen(given, usual) {
  return given?.trim().toLowerCase() ?? usual;
}

/**
 * @param {TaskForm} task
 * @param {JobPlan} plan
 * @returns {TaskPlan}
 */
function branchOf(task, plan) {
  const original = originalTask(task);
  if (!task.name.trim()) {
    throw new TaskProblem(task, 'it needs a name');
  } else if (!task.url && !task.resource.trim()) {
    throw new TaskProblem(task, 'it needs a resource');
  }
  return {
    ...original,
    name: task.name.trim(),
    resource: task.url ? undefined : task.resource.trim(),
    input: inputOf(task, original),
    split: wholeNumber(task, 'split'),
    callTimeout: task.callTimeout.trim() || undefined,
    retry: retryOf(task, original, plan),
  };
}

/**
 * @param {TaskForm} task
 * @param {TaskPlan} original
 */
function inputOf(task, original) {
  if (!task.input.trim()) {
    return original.input === null ? null : undefined;
  }
  try {
    return parseExactly(task.input);
  } catch (thrown) {
    throw new TaskProblem(task, `its input is not JSON: ${/** @type {SyntaxError} */ (thrown).message}`);
  }
}

/**
 * Changes only the number of attempts. The delays stay those that the task had, whether its own or its plan's.
 *
 * @param {TaskForm} task
 * @param {TaskPlan} original
 * @param {JobPlan} plan
 * @returns {Retry | undefined}
 */
function retryOf(task, original, plan) {
  const maxAttempts = wholeNumber(task, 'attempts');
  if (maxAttempts === original.retry?.maxAttempts) {
    return original.retry;
  }
  const inherited = inheritedRetry(plan);
  /** @param {Retry | undefined} policy */
  const delays = (policy) => JSON.stringify({ ...policy, maxAttempts: undefined });
  const retry = { ...(original.retry ?? inherited), maxAttempts };
  if (maxAttempts === undefined) {
    return [delays(inherited), '{}'].includes(delays(retry)) ? undefined : retry;
  }
  return isNever(retry) && maxAttempts > 1 ? { ...retry, kind: undefined } : retry;
}

/** @param {JobPlan} plan */
function inheritedRetry(plan) {
  return plan.retry ?? (modeOf(plan) === 'message' ? MESSAGE_RETRY : undefined);
}

/** @param {Retry} retry */
function isNever(retry) {
  return chosen(retry.kind, '') === 'never';
}

/**
 * @param {TaskForm} task
 * @param {'split' | 'attempts'} field
 */
function wholeNumber(task, field) {
  const text = task[field].trim();
  if (text && !/^[1-9]\d{0,9}$/.test(text)) {
    throw new TaskProblem(task, `its ${field} must be a whole number from 1`);
  }
  return text ? Number(text) : undefined;
}
