// The graph of a job's or a run's tasks, with the selected one beside it.

import { neighbours } from '../../core/transactions/branch-detail.js';
import { h } from '../../ui/dom.js';
import { count } from '../../ui/format.js';
import { branchGraph } from '../../ui/graph/graph.js';
import { facts, panel } from '../../ui/widgets.js';

/** @typedef {import('../../ui/dom.js').Content} Content */

/**
 * @param {import('../../shell/page-context.js').Visit} visit
 * @param {(task: object) => {badge?: Content, facts: Record<string, Content>, more: Content}} describe
 * @returns {(tasks: object[]) => Content} takes them as `branchGraph` does
 */
export function taskPanel(visit, describe) {
  const select = (name) => visit.choose('task', name);
  const graph = branchGraph(visit.redraw, select, { one: 'task', all: 'Tasks' });
  // Chosen once, so that a poll does not take away the task that someone is reading.
  let first;
  return (tasks) => {
    const named = (name) => tasks.find((task) => task.name === name);
    const toned = (tone) => tasks.find((task) => task.tone === tone);
    first ??= (toned('bad') ?? toned('busy'))?.name;
    const task = named(visit.query.get('task')) ?? named(first) ?? tasks[0];
    const followers = tasks.filter((other) => other.after.includes(task.name)).map((other) => other.name);
    const description = describe(task);
    return panel(
      { id: 'tasks', title: 'Tasks', aside: h('span.muted', count(tasks.length, 'task')) },
      h(
        'div.branches',
        graph(tasks, task.name),
        h(
          'div.branch',
          { id: 'branch-detail', tabindex: -1 },
          h('h3.row.wraps', h('span.name', task.name), description.badge),
          facts({ ...description.facts, After: neighbours(task.after, select), Before: neighbours(followers, select) }),
          description.more,
        ),
      ),
    );
  };
}
