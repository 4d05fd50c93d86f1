// The tasks of an edit: their graph, the fields of the selected one, and a word on each change.

import { h } from '../../../ui/dom.js';
import { reveal } from '../../../ui/graph/graph.js';
import { note, panel } from '../../../ui/widgets.js';
import { taskFields } from './job-fields.js';
import { taskCanvas } from './task-canvas.js';
import { connected, disconnected, whyNotConnectable, withNewTask, withoutTask } from './task-order.js';

/** @import { PageContext } from '../../../shell/page-context.js' */
/** @import { Content } from '../../../ui/dom.js' */
/** @import { JobForm, TaskForm } from './job-form.js' */

const HELP =
  'Drag from a task’s + to the task that is to run after it, or choose the + and then that task. × disconnects. Arrow keys move among the tasks, and Tab reaches the + and ×.';

/**
 * @param {PageContext} context
 * @param {() => JobForm} current
 * @param {(change: {tasks: TaskForm[]}) => void} change
 * @returns {{panel: () => Content, select: (id: string) => void}}
 */
export function taskEditor(context, current, change) {
  const participants = context.watch('/participants', { everyMs: 5000 });
  const canvas = taskCanvas(context.redraw, { select, remove, connect, disconnect });
  const named = (id) => current().tasks.find((task) => task.id === id);
  let selected;
  /** What the last act on the graph did, and the tasks `before` it if it can be undone. */
  let lastChange;

  function select(id) {
    selected = id;
    context.redraw();
    queueMicrotask(reveal);
  }

  /** The control that had the focus may be gone, or be another task's. */
  function apply(tasks, id, text, focus = '.node[aria-checked="true"]') {
    lastChange = { tone: 'ready', text, before: current().tasks };
    canvas.cancel();
    change({ tasks });
    select(id);
    queueMicrotask(() => {
      const control = document.querySelector(focus);
      control?.focus();
      control?.select?.();
    });
  }

  function add() {
    const tasks = withNewTask(current().tasks, current().mode);
    apply(tasks, tasks.at(-1).id, `${tasks.at(-1).name} is added.`, '#task-name');
  }

  function remove(id) {
    const { tasks } = current();
    const gone = named(id);
    if (tasks.length > 1) {
      const bridged = gone.after.length > 0 && tasks.some((task) => task.after.includes(id));
      const rest = bridged ? ' Its followers now run after what it followed.' : '';
      apply(withoutTask(tasks, gone), gone.after[0], `${gone.name} is removed.${rest}`);
    }
  }

  function connect(from, to) {
    const [earlier, later] = [named(from), named(to)];
    const reason = whyNotConnectable(current().tasks, earlier, later);
    if (reason) {
      lastChange = { tone: 'bad', text: reason };
      select(to);
    } else {
      apply(connected(current().tasks, earlier, later), to, `${later.name} now runs after ${earlier.name}.`);
    }
  }

  function disconnect(from, to) {
    const [earlier, later] = [named(from), named(to)];
    const tasks = disconnected(current().tasks, earlier, later);
    apply(tasks, selected, `${later.name} is disconnected from ${earlier.name}.`);
  }

  function undo() {
    apply(lastChange.before, selected, 'That is undone.');
    lastChange.before = undefined;
  }

  function edit(id, fields) {
    lastChange = undefined; // Undo would now lose what is typed.
    change({ tasks: current().tasks.map((task) => (task.id === id ? { ...task, ...fields } : task)) });
  }

  function status() {
    const from = named(canvas.connectingFrom());
    if (from) {
      return note('busy', `Choose the task that is to run after ${from.name}. Escape cancels.`);
    }
    return (
      lastChange &&
      note(lastChange.tone, lastChange.text, lastChange.before && [' ', h('button.link', { type: 'button', onclick: undo }, 'Undo')])
    );
  }

  return {
    select,
    panel() {
      const form = current();
      const task = named(selected) ?? form.tasks[0];
      const resources = (participants.data?.resources ?? [])
        .filter(({ kind, resource }) => kind !== 'service' && !resource.includes('/'))
        .map(({ resource }) => resource);
      return panel(
        { id: 'tasks', title: 'Tasks', aside: h('button', { type: 'button', onclick: add }, 'Add task') },
        h(
          'div.task-editor',
          h(
            'div.drawing',
            canvas.draw(form.tasks, task.id),
            h('div', { id: 'graph-status', role: 'status' }, status()),
            h('p.muted', { id: 'graph-help' }, HELP),
          ),
          taskFields(task, {
            form,
            resources,
            change: (fields) => edit(task.id, fields),
            remove: () => remove(task.id),
          }),
        ),
      );
    },
  };
}
