// The tasks of an edit: their graph, the fields of the selected one, and a note on the last change.

import { h } from '../../../ui/dom.js';
import { reveal } from '../../../ui/graph/graph.js';
import { present } from '../../../ui/present.js';
import { note, panel } from '../../../ui/widgets.js';
import { taskFields } from './job-fields.js';
import { taskCanvas } from './task-canvas.js';
import { connected, disconnected, whyNotConnectable, withNewTask, withoutTask } from './task-order.js';

/** @import { Participants } from '../../../api/documents.js' */
/** @import { Poller } from '../../../api/poller.js' */
/** @import { PageContext } from '../../../shell/page-context.js' */
/** @import { View } from '../../../ui/content.js' */
/** @import { Tone } from '../../../ui/icons.js' */
/** @import { JobForm, TaskForm } from './job-form.js' */

const HELP =
  'Drag from a task’s + to the task that is to run after it, or choose the + and then that task. × disconnects. Arrow keys move among the tasks, and Tab reaches the + and ×.';

/**
 * @param {PageContext} context
 * @param {() => JobForm} current
 * @param {(change: {tasks: TaskForm[]}) => void} change
 * @returns {{panel: View, select: (id: string) => void}}
 */
export function taskEditor(context, current, change) {
  /** @type {Poller<Participants>} */
  const participants = context.watch('/participants', { everyMs: 5000 });
  const canvas = taskCanvas(context.redraw, { select, remove, connect, disconnect });
  /** @param {string | undefined} id */
  const named = (id) => current().tasks.find((task) => task.id === id);
  /** @type {string | undefined} */
  let selected;
  /**
   * The last change to the graph. It has the tasks from before it, if it can be undone.
   *
   * @type {{tone: Tone, text: string, before?: TaskForm[]} | undefined}
   */
  let lastChange;

  /** @param {string | undefined} id */
  function select(id) {
    selected = id;
    context.redraw();
    queueMicrotask(reveal);
  }

  /**
   * Makes a change to the graph.
   *
   * @param {TaskForm[]} tasks
   * @param {string | undefined} id the task to select
   * @param {string} text what has changed
   * @param {string} [focus] what gets the focus, since the control that had it may be gone
   */
  function apply(tasks, id, text, focus = '.node[aria-checked="true"]') {
    lastChange = { tone: 'ready', text, before: current().tasks };
    canvas.cancel();
    change({ tasks });
    select(id);
    queueMicrotask(() => {
      const control = document.querySelector(focus);
      if (control instanceof HTMLElement) {
        control.focus();
      }
      if (control instanceof HTMLInputElement) {
        control.select();
      }
    });
  }

  function add() {
    const tasks = withNewTask(current().tasks, current().mode);
    const added = present(tasks.at(-1));
    apply(tasks, added.id, `${added.name} is added.`, '#task-name');
  }

  /** @param {string} id */
  function remove(id) {
    const { tasks } = current();
    const gone = present(named(id));
    if (tasks.length > 1) {
      const bridged = gone.after.length > 0 && tasks.some((task) => task.after.includes(id));
      const rest = bridged ? ' Its followers now run after what it followed.' : '';
      apply(withoutTask(tasks, gone), gone.after[0], `${gone.name} is removed.${rest}`);
    }
  }

  /**
   * @param {string} from
   * @param {string} to
   */
  function connect(from, to) {
    const [earlier, later] = [named(from), named(to)].map(present);
    const reason = whyNotConnectable(current().tasks, earlier, later);
    if (reason) {
      lastChange = { tone: 'bad', text: reason };
      select(to);
    } else {
      apply(connected(current().tasks, earlier, later), to, `${later.name} now runs after ${earlier.name}.`);
    }
  }

  /**
   * @param {string} from
   * @param {string} to
   */
  function disconnect(from, to) {
    const [earlier, later] = [named(from), named(to)].map(present);
    const tasks = disconnected(current().tasks, earlier, later);
    apply(tasks, selected, `${later.name} is disconnected from ${earlier.name}.`);
  }

  function undo() {
    apply(present(lastChange?.before), selected, 'That is undone.');
    present(lastChange).before = undefined;
  }

  /**
   * @param {string} id
   * @param {Partial<TaskForm>} fields
   */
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
      note(
        lastChange.tone,
        lastChange.text,
        lastChange.before && [' ', h('button.link', { type: 'button', onclick: undo }, 'Undo')],
      )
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
