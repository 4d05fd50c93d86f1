// The graph of a job's or a run's tasks, with the selected one beside it.

import { neighbours } from '../../core/transactions/branch-detail.js';
import { h } from '../../ui/dom.js';
import { count } from '../../ui/format.js';
import { branchGraph } from '../../ui/graph/graph.js';
import { facts, panel } from '../../ui/widgets.js';

/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { Content } from '../../ui/content.js' */
/** @import { GraphNode } from '../../ui/graph/graph.js' */
/** @import { Tone } from '../../ui/icons.js' */

/**
 * @template {GraphNode} T
 * @param {PageContext} context
 * @param {(task: T) => {badge?: Content, facts: Record<string, Content>, more: Content}} describe
 * @returns {(tasks: T[]) => Content}
 */
export function taskPanel(context, describe) {
  /** @param {string} name */
  const select = (name) => context.choose('task', name);
  const graph = branchGraph(context.redraw, select, { one: 'task', all: 'Tasks' });
  /** @type {string | undefined} Chosen once, so that a poll does not take away the task that someone is reading. */
  let first;
  return (tasks) => {
    /** @param {string | null | undefined} name */
    const named = (name) => tasks.find((task) => task.name === name);
    /** @param {Tone} tone */
    const toned = (tone) => tasks.find((task) => task.tone === tone);
    first ??= (toned('bad') ?? toned('busy'))?.name;
    const task = named(context.query.get('task')) ?? named(first) ?? tasks[0];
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
