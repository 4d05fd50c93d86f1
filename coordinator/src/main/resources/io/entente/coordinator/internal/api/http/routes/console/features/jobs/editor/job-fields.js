// The editor's fields: those of the schedule, and those of one task.

import { h } from '../../../ui/dom.js';
import { usualAttempts } from './job-form.js';

/** @import { Content, FieldEvent, Props } from '../../../ui/content.js' */
/** @import { JobForm, TaskForm } from './job-form.js' */

const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone').filter((zone) => zone !== 'UTC')];
const TIMINGS = { hand: 'By hand', cron: 'By a cron line', every: 'At an interval' };
const MISSED = { all: 'Run them all', latest: 'Run the latest' };
const OVERLAPS = { wait: 'Wait for its end', skip: 'Skip the time', allow: 'Run both' };

/**
 * Makes fields that show and change the texts of `values`.
 *
 * @template {object} V
 * @param {string} prefix for the fields' ids
 * @param {V} values
 * @param {(change: Partial<V>) => void} change
 */
function fieldsOf(prefix, values, change) {
  /** @param {keyof V & string} name */
  const bound = (name) => ({
    id: `${prefix}-${name}`,
    value: String(values[name]),
    /** @param {FieldEvent} event */
    oninput: (event) => change(/** @type {Partial<V>} */ ({ [name]: event.target.value })),
  });
  return {
    /** @type {(name: keyof V & string, label: string, props: Props, tag?: string) => Content} */
    text: (name, label, props, tag = 'input') =>
      h(
        'label',
        { key: name },
        label,
        h(tag, { ...bound(name), autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false', ...props }),
      ),
    /** @type {(name: keyof V & string, label: string, options: Record<string, string>) => Content} */
    choice: (name, label, options) =>
      h(
        'label',
        { key: name },
        label,
        h(
          'select',
          { ...bound(name), onchange: bound(name).oninput },
          Object.entries(options).map(([value, text]) => h('option', { value }, text)),
        ),
      ),
  };
}

/**
 * @param {string} id
 * @param {string[]} values
 */
function suggestions(id, values) {
  return h(
    'datalist',
    { id },
    values.map((value) => h('option', { key: value, value })),
  );
}

/**
 * @param {JobForm} form
 * @param {(change: Partial<JobForm>) => void} change
 * @param {boolean} isNew whether it has a field for its name
 * @returns {Content}
 */
export function scheduleFields(form, change, isNew) {
  const { text, choice } = fieldsOf('job', form, change);
  return h(
    'div.filters',
    isNew && text('name', 'Name of the job', { maxlength: 64 }),
    choice('timing', 'Starts', TIMINGS),
    form.timing === 'cron' && [
      text('cron', 'Cron line', { placeholder: 'such as 30 2 * * *' }),
      text('zone', 'Zone', { placeholder: 'UTC', list: 'zones' }),
      suggestions('zones', ZONES),
    ],
    form.timing === 'every' && text('every', 'Every', { placeholder: 'such as 15m' }),
    form.timing !== 'hand' && choice('missed', 'Missed times', MISSED),
    choice('overlap', 'If a run is under way', OVERLAPS),
  );
}

/**
 * @param {TaskForm} task
 * @param {object} context
 * @param {JobForm} context.form
 * @param {string[]} context.resources to suggest
 * @param {(change: Partial<TaskForm>) => void} context.change
 * @param {() => void} context.remove
 * @returns {Content}
 */
export function taskFields(task, { form, resources, change, remove }) {
  const { text } = fieldsOf('task', task, change);
  const isMessage = form.mode === 'message';
  const maySplit = isMessage && !task.url && !task.part;
  const isDuplicate = form.tasks.some((other) => other.id !== task.id && other.name.trim() === task.name.trim());
  return h(
    'div.task-fields',
    { key: task.id, id: 'task', role: 'group', 'aria-label': 'The selected task' },
    text('name', isDuplicate ? 'Name (another task has it)' : 'Name', { 'aria-invalid': String(isDuplicate) }),
    task.url
      ? h('div', h('h4', 'URL, kept as it is'), h('span.name', task.url))
      : [text('resource', 'Resource', { list: 'resources' }), suggestions('resources', resources)],
    text('input', 'Input, as JSON', { placeholder: 'null', rows: 5 }, 'textarea'),
    h(
      'div.figures-row',
      maySplit && text('split', 'Split into', { inputmode: 'numeric', placeholder: 'whole' }),
      text('callTimeout', 'Call timeout', { placeholder: isMessage ? '10m' : '' }),
      text('attempts', 'Attempts', { inputmode: 'numeric', placeholder: usualAttempts(task, form) }),
    ),
    h(
      'div.row.ends',
      h('button', { type: 'button', disabled: form.tasks.length === 1, onclick: remove }, 'Remove task'),
    ),
  );
}
