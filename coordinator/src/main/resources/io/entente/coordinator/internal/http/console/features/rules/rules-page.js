// The rules in force, their editor and their history.

import { AS_JSON } from '../../ui/versions/change-list.js';
import { rulesEditor } from './rules-editor.js';
import { rulesTables } from './rules-tables.js';
import { versioned } from '../../ui/versions/versioned-document.js';
import { heading } from '../../ui/widgets.js';

/** @type {import('../../sections.js').Page} */
export default {
  path: '/rules',
  title: 'Rules',
  open(visit) {
    const content = versioned(visit, {
      path: '/rules',
      name: 'the rules',
      resource: '*',
      reach: 'It is in force at once, for new work and for the choice of instances.',
      spelling: AS_JSON,
      editor: rulesEditor,
      show: rulesTables(visit.redraw),
    });
    return () => [
      heading('Rules', 'Limits, breakers, routing, retries and alerts. No rule changes a decision or drops phase two.'),
      content(),
    ];
  },
};
