// One application's configuration, its editor and its history.

import { h } from '../../ui/dom.js';
import { nameFilter } from '../../ui/filters.js';
import { versionedDocument } from '../../ui/versions/versioned-document.js';
import { empty, expander, heading, table } from '../../ui/widgets.js';
import { configEditor } from './config-editor.js';
import { configPath } from './paths.js';

/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { Page } from '../../shell/section.js' */
/** @import { Content } from '../../ui/content.js' */
/** @import { Config } from './config-editor.js' */

const SHOWN = 100;
const FEW = 10;

/** @type {Page} */
export default {
  path: '/config/{application}',
  open(context) {
    const [application] = context.variables;
    const content = versionedDocument(context, {
      path: configPath(application),
      name: h('code', application),
      resource: `${application}.config`,
      takesEffect: 'Running instances get it at once.',
      opensWhenNew: true,
      changeFormat: { path: (path) => path.replace(/^values\./, ''), value: (value) => text(String(value)) },
      editor: configEditor(context),
      show: valueTable(context),
    });
    return () => [
      heading(
        h('span.name', application),
        'Values are not encrypted, and every version is kept. Keep secrets elsewhere.',
      ),
      content(),
    ];
  },
};

/** @param {string} value */
function text(value) {
  return value === '' ? h('em.muted', 'empty') : value;
}

/**
 * @param {PageContext} context
 * @returns {(config: Config) => Content}
 */
function valueTable(context) {
  const rest = expander(context.redraw);
  return ({ values }) => {
    const keys = Object.keys(values).sort();
    if (keys.length === 0) {
      return empty('No keys', 'An operator can add some. Instances that ask get an empty set until then.');
    }
    const filter = nameFilter(context, 'Filter by key');
    const found = keys.filter(filter.passes);
    const shown = rest.all ? found : found.slice(0, SHOWN);
    return [
      (keys.length > FEW || context.query.has('name')) && h('div.filters', filter.field),
      found.length === 0
        ? empty('No key has such a name')
        : table(shown, (key) => key, [
            { title: 'Key', cell: (key) => h('span.name.prose', key) },
            { title: 'Value', cell: (key) => h('code.prose', text(values[key])), kind: 'wide' },
          ]),
      rest.foot(shown.length, found.length),
    ];
  };
}
