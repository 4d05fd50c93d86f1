// Changes to the tasks of an edit and to their order. Each returns a new list.

import { present } from '../../../ui/present.js';
import { taskFormOf } from './job-form.js';

/** @import { TaskForm } from './job-form.js' */

/** @param {TaskForm} task */
const isCallback = (task) => Boolean(task.part) && task.part !== 'pivot';

/**
 * @param {TaskForm[]} tasks
 * @param {string} mode in a saga, the new one follows the last step
 * @returns {TaskForm[]} with a new one last
 */
export function withNewTask(tasks, mode) {
  let number = tasks.length + 1;
  while (tasks.some((task) => task.name === `task-${number}`)) {
    number++;
  }
  const id = String(Math.max(-1, ...tasks.map((task) => Number(task.id))) + 1);
  const above = mode === 'saga' && tasks.findLast((task) => !isCallback(task));
  return [...tasks, { ...taskFormOf({ name: `task-${number}` }), id, after: above ? [above.id] : [] }];
}

/**
 * @param {TaskForm[]} tasks
 * @param {TaskForm} gone
 * @returns {TaskForm[]} in which its followers follow what it followed, so that the others keep their order
 */
export function withoutTask(tasks, gone) {
  return tasks
    .filter((task) => task.id !== gone.id)
    .map((task) => ({ ...task, after: [...new Set(task.after.flatMap((id) => (id === gone.id ? gone.after : id)))] }));
}

/**
 * @param {TaskForm[]} tasks
 * @param {TaskForm} earlier
 * @param {TaskForm} later
 * @returns {TaskForm[]} in which `later` follows `earlier`
 */
export function connected(tasks, earlier, later) {
  return tasks.map((task) => (task.id === later.id ? { ...task, after: [...task.after, earlier.id] } : task));
}

/**
 * @param {TaskForm[]} tasks
 * @param {TaskForm} earlier
 * @param {TaskForm} later
 * @returns {TaskForm[]} in which `later` no longer names `earlier`
 */
export function disconnected(tasks, earlier, later) {
  return tasks.map((task) =>
    task.id === later.id ? { ...task, after: task.after.filter((id) => id !== earlier.id) } : task,
  );
}

/**
 * @param {TaskForm[]} tasks
 * @param {TaskForm} earlier
 * @param {TaskForm} later
 * @returns {string | undefined} why `later` cannot be made to follow `earlier`
 */
export function whyNotConnectable(tasks, earlier, later) {
  if (earlier.id === later.id) {
    return `${later.name} cannot run after itself.`;
  } else if (later.after.includes(earlier.id)) {
    return `${later.name} already runs after ${earlier.name}.`;
  } else if (isCallback(earlier)) {
    return `${earlier.name} is a callback, and nothing runs after one.`;
  }
  const chain = chainOf(tasks, later, earlier);
  const cycle = chain && [...chain, later.name].join(' → ');
  return cycle && `${later.name} cannot run after ${earlier.name}: that would be a cycle, ${cycle}.`;
}

/**
 * The names along the shortest way from one task to a later one, if there is any.
 *
 * @param {TaskForm[]} tasks
 * @param {TaskForm} first
 * @param {TaskForm} last
 */
function chainOf(tasks, first, last) {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const chains = new Map([[last.id, [last.name]]]);
  // A map's iterator reaches the entries that are added on the way.
  for (const [id, chain] of chains) {
    for (const earlier of present(byId.get(id)).after) {
      if (!chains.has(earlier)) {
        chains.set(earlier, [present(byId.get(earlier)).name, ...chain]);
      }
    }
  }
  return chains.get(first.id);
}
