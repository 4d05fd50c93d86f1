// A configuration as rows of a key and a value. Keys are never assigned to an object, since one may be __proto__.

import { Problem } from '../../api/client.js';
import { focusAfterRedraw, h } from '../../ui/dom.js';
import { nameFilter } from '../../ui/filters.js';
import { present } from '../../ui/present.js';
import { expander } from '../../ui/widgets.js';

/** @import { Schemas } from '../../api/documents.js' */
/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { DocumentFields } from '../../ui/versions/document-editor.js' */

const SHOWN = 100;
const FEW = 10;
const MOST_LINES = 12;

/** @typedef {Required<Pick<Schemas['Config'], 'version' | 'values'>>} Config */

/**
 * @typedef {object} ConfigRow
 * @property {number} id
 * @property {string} key
 * @property {string} value
 * @property {string} [listedAs] the key that the filter goes by. A row that was added has none, and always shows.
 */

/**
 * @typedef {object} ConfigForm
 * @property {[string, string][]} base the entries of the version that it is an edit of
 * @property {ConfigRow[]} rows
 */

/**
 * @param {PageContext} context
 * @returns {DocumentFields<Config, ConfigForm>}
 */
export function configEditor(context) {
  const rest = expander(context.redraw);

  /**
   * @param {ConfigForm} form
   * @param {(form: ConfigForm) => void} change
   */
  function fields(form, change) {
    const filter = nameFilter(context, 'Filter by key');
    const listed = form.rows.filter((row) => row.listedAs !== undefined);
    const found = listed.filter((row) => filter.passes(present(row.listedAs)));
    const shown = rest.all ? found : found.slice(0, SHOWN);
    const added = form.rows.filter((row) => row.listedAs === undefined);
    const visibleRows = [...shown, ...added];

    function add() {
      const id = Math.max(-1, ...form.rows.map((row) => row.id)) + 1;
      change({ ...form, rows: [...form.rows, { id, key: '', value: '' }] });
      focusAfterRedraw(`#key-${id}`);
    }

    /**
     * @param {ConfigRow} row
     * @param {number} index
     */
    function line(row, index) {
      /** @param {Partial<ConfigRow>} part */
      const set = (part) =>
        change({ ...form, rows: form.rows.map((each) => (each === row ? { ...row, ...part } : each)) });
      const remove = () => {
        change({ ...form, rows: form.rows.filter((each) => each !== row) });
        focusAfterRedraw(index + 1 < visibleRows.length ? `#key-${visibleRows[index + 1].id}` : '#add-key');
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

/**
 * @param {ConfigRow} row
 * @param {(part: Partial<ConfigRow>) => void} set
 * @param {() => void} remove
 */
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

/** @param {string} text */
function hasOnlyCrLf(text) {
  return text.includes('\r\n') && !/(?<!\r)\n/.test(text);
}

/**
 * @param {Config} config
 * @returns {ConfigForm}
 */
function begin({ values }) {
  const base = Object.entries(values).sort(([a], [b]) => (a < b ? -1 : 1));
  const rows = base.map(([key, value], id) => ({ id, key, value, listedAs: key }));
  return { base, rows: rows.length > 0 ? rows : [{ id: 0, key: '', value: '' }] };
}

/** @param {ConfigForm} form */
function entriesOf({ rows }) {
  /** @type {Map<string, string>} */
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

/**
 * Keeps what the user has set or removed. Every other key takes its value from the latest version.
 *
 * @param {ConfigForm} form
 * @param {Config} config the latest version
 * @returns {ConfigForm}
 */
function rebase(form, { values }) {
  const base = new Map(form.base);
  const latest = new Map(Object.entries(values));
  const own = new Set(form.rows.map((row) => row.key));
  const rows = [
    ...form.rows.flatMap((row) => {
      if (base.get(row.key) !== row.value) {
        return row;
      }
      const value = latest.get(row.key);
      return value === undefined ? [] : { ...row, value };
    }),
    ...[...latest]
      .filter(([key]) => !base.has(key) && !own.has(key))
      .map(([key, value]) => ({ key, value, listedAs: key })),
  ];
  return { base: [...latest], rows: rows.map((row, id) => ({ ...row, id })) };
}
