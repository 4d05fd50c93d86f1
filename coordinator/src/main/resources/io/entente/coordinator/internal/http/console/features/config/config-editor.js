// A configuration as rows of a key and a value. Keys are never assigned to an object, since one may be __proto__.

import { Problem } from '../../api/client.js';
import { h } from '../../ui/dom.js';
import { nameFilter } from '../../ui/filters.js';
import { expander } from '../../ui/widgets.js';

/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { DocumentFields } from '../../ui/versions/document-editor.js' */

const SHOWN = 100;
const FEW = 10;
const MOST_LINES = 12;

/**
 * @typedef {object} ConfigForm
 * @property {[string, string][]} base the entries of the version that it is an edit of
 * @property {{id: number, key: string, value: string, listedAs?: string}[]} rows a row that was added
 *     has no `listedAs`, and no filter hides it
 */

/**
 * @param {PageContext} context
 * @returns {DocumentFields}
 */
export function configEditor(context) {
  const rest = expander(context.redraw);

  function fields(form, change) {
    const filter = nameFilter(context, 'Filter by key');
    const listed = form.rows.filter((row) => row.listedAs !== undefined);
    const found = listed.filter((row) => filter.passes(row.listedAs));
    const shown = rest.all ? found : found.slice(0, SHOWN);
    const added = form.rows.filter((row) => row.listedAs === undefined);
    const visibleRows = [...shown, ...added];
    const focus = (id) => queueMicrotask(() => document.getElementById(id).focus());

    function add() {
      const id = Math.max(-1, ...form.rows.map((row) => row.id)) + 1;
      change({ ...form, rows: [...form.rows, { id, key: '', value: '' }] });
      focus(`key-${id}`);
    }

    function line(row, index) {
      const set = (part) =>
        change({ ...form, rows: form.rows.map((each) => (each === row ? { ...row, ...part } : each)) });
      const remove = () => {
        change({ ...form, rows: form.rows.filter((each) => each !== row) });
        focus(index + 1 < visibleRows.length ? `key-${visibleRows[index + 1].id}` : 'add-key');
      };
      return pair(row, set, remove);
    }

    return h(
      'div.pairs',
      (listed.length > FEW || context.query.has('name')) && h('div.row', filter.field),
      visibleRows.length > 0 && h('div.pair', { 'aria-hidden': 'true' }, h('h4', 'Key'), h('h4', 'Value')),
      h('ul.lines', visibleRows.map(line)),
      rest.foot(shown.length, found.length),
      h('div.row', h('button', { id: 'add-key', type: 'button', onclick: add }, 'Add a key')),
    );
  }

  return {
    begin,
    fields,
    body: (form, metadata) => ({ ...metadata, values: Object.fromEntries(entriesOf(form)) }),
    rebase,
    rebaseNote: 'If you continue, the keys that you changed keep your values, and the others take the latest.',
  };
}

function pair({ id, key, value }, set, remove) {
  const name = key || 'the new key';
  const plain = { autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' };
  return h(
    'li.pair',
    { key: id },
    h('input.name', {
      ...plain,
      id: `key-${id}`,
      'aria-label': 'Key',
      placeholder: 'key',
      value: key,
      oninput: ({ target }) => set({ key: target.value }),
    }),
    h('textarea', {
      ...plain,
      'aria-label': `Value of ${name}`,
      placeholder: 'empty',
      rows: Math.min(value.split('\n').length, MOST_LINES),
      value,
      // A text area gives every line ending as \n.
      oninput: ({ target }) =>
        set({ value: hasOnlyCrLf(value) ? target.value.replaceAll('\n', '\r\n') : target.value }),
    }),
    h('button', { type: 'button', 'aria-label': `Remove ${name}`, onclick: remove }, 'Remove'),
  );
}

function hasOnlyCrLf(text) {
  return text.includes('\r\n') && !/(?<!\r)\n/.test(text);
}

/** @returns {ConfigForm} */
function begin({ values }) {
  const base = Object.entries(values).sort(([a], [b]) => (a < b ? -1 : 1));
  const rows = base.map(([key, value], id) => ({ id, key, value, listedAs: key }));
  return { base, rows: rows.length > 0 ? rows : [{ id: 0, key: '', value: '' }] };
}

function entriesOf({ rows }) {
  const entries = new Map();
  for (const { key, value } of rows.filter((row) => row.key !== '' || row.value !== '')) {
    if (key.trim() === '') {
      throw new Problem(400, 'a value has no key');
    } else if (entries.has(key)) {
      throw new Problem(400, `the key "${key}" is there twice`);
    }
    entries.set(key, value);
  }
  return entries;
}

/** What the user has set or removed holds. Every other key follows the latest version. */
function rebase(form, { values }) {
  const base = new Map(form.base);
  const latest = new Map(Object.entries(values));
  const own = new Set(form.rows.map((row) => row.key));
  const rows = [
    ...form.rows.flatMap((row) => {
      if (base.get(row.key) !== row.value) {
        return row;
      }
      return latest.has(row.key) ? { ...row, value: latest.get(row.key) } : [];
    }),
    ...[...latest]
      .filter(([key]) => !base.has(key) && !own.has(key))
      .map(([key, value]) => ({ key, value, listedAs: key })),
  ];
  return { base: [...latest], rows: rows.map((row, id) => ({ ...row, id })) };
}
