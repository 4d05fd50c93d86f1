// The applications that have a configuration, and the form that creates one.

import { isOperatorOf } from '../../api/permissions.js';
import { address, go } from '../../ui/address.js';
import { formField, h } from '../../ui/dom.js';
import { nameFilter } from '../../ui/filters.js';
import { empty, expander, heading, loaded, panel, table } from '../../ui/widgets.js';
import { configPath } from './paths.js';

/** @import { Answer, Identity } from '../../api/documents.js' */
/** @import { Poller } from '../../api/poller.js' */
/** @import { Page } from '../../shell/section.js' */
/** @import { FieldEvent, FormEvent } from '../../ui/content.js' */

/** @typedef {Answer<'/v1/config'>} ConfigList */

const SHOWN = 100;
const NAME = /^\w[\w.:@-]*$/;

/** @type {Page} */
export default {
  path: '/config',
  title: 'Configuration',
  open(context) {
    /** @type {Poller<ConfigList>} */
    const poller = context.watch('/config');
    const rest = expander(context.redraw);
    return () => {
      const filter = nameFilter(context, 'Filter by name');
      return [
        heading('Configuration', 'Keys and values for each application. Its running instances get each new version.'),
        panel(
          { id: 'applications', title: 'Applications', aside: filter.field },
          loaded(poller, ({ applications }) => {
            if (applications.length === 0) {
              return empty('No application has a configuration', [
                'One shows here once an operator gives it a key, if your token covers it. The SDK reads it with ',
                h('code', 'entente.config()'),
                '.',
              ]);
            }
            const found = applications.filter((each) => filter.passes(each.application));
            const shown = rest.all ? found : found.slice(0, SHOWN);
            return found.length === 0
              ? empty('No application has such a name')
              : [list(shown), rest.foot(shown.length, found.length)];
          }),
        ),
        mayCreate(context.identity) && creationForm(context.identity),
      ];
    };
  },
};

/** @param {ConfigList['applications']} applications */
function list(applications) {
  return table(applications, (each) => each.application, [
    { title: 'Name', cell: ({ application }) => h('a.name', { href: address(configPath(application)) }, application) },
    { title: 'In force', cell: (each) => `Version ${each.version}`, kind: 'wide' },
  ]);
}

/** @param {Identity | undefined} identity */
function mayCreate(identity) {
  return identity?.roles.operator?.some((pattern) => /^[^/]*(\*|\.config)$/.test(pattern));
}

/** @param {Identity | undefined} identity */
function creationForm(identity) {
  /** @param {FieldEvent} event */
  const oninput = ({ target }) => target.setCustomValidity(nameError(target.value.trim(), identity));
  /** @param {FormEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    go(address(configPath(formField(event.target, 'application').value.trim())));
  };
  return h(
    'form.panel.filters',
    { id: 'creation', onsubmit },
    h(
      'label',
      'Name of a new application',
      h('input', {
        id: 'application',
        required: true,
        maxlength: 255,
        autocomplete: 'off',
        spellcheck: 'false',
        oninput,
      }),
    ),
    h('button.primary', { type: 'submit' }, 'Create'),
  );
}

/**
 * @param {string} name
 * @param {Identity | undefined} identity
 */
function nameError(name, identity) {
  if (!NAME.test(name)) {
    return 'A name may hold only A-Z, a-z, 0-9 and _, and after its first character . : @ -';
  }
  return isOperatorOf(identity, `${name}.config`) ? '' : `Your token is no operator of ${name}.config.`;
}
