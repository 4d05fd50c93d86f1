// The rules in force, their editor and their history.

import { AS_JSON } from '../../ui/versions/change-list.js';
import { versionedDocument } from '../../ui/versions/versioned-document.js';
import { heading } from '../../ui/widgets.js';
import { rulesEditor } from './rules-editor.js';
import { rulesTables } from './rules-tables.js';

/** @import { Page } from '../../shell/section.js' */

/** @type {Page} */
export default {
  path: '/rules',
  title: 'Rules',
  open(context) {
    const content = versionedDocument(context, {
      path: '/rules',
      name: 'the rules',
      resource: '*',
      takesEffect: 'It is in force at once, for new work and for the choice of instances.',
      changeFormat: AS_JSON,
      editor: rulesEditor,
      show: rulesTables(context.redraw),
    });
    return () => [
      heading('Rules', 'Limits, breakers, routing, retries and alerts. No rule changes a decision or drops phase two.'),
      content(),
    ];
  },
};
