// The editor, for a job that does not exist yet.

import { NEW_JOB_PATH } from '../../../ui/address.js';
import { jobEditing } from './job-editor.js';
import { mayCreate, notAllowed } from '../job-definition.js';
import { heading } from '../../../ui/widgets.js';

/** @type {import('../../../sections.js').Page} */
export default {
  path: NEW_JOB_PATH,
  name: 'New job',
  open(visit) {
    const edit = jobEditing(visit);
    return () => [
      heading('New job', 'Tasks run side by side, unless you connect them.'),
      mayCreate(visit.identity) ? edit.form() : visit.identity && notAllowed(),
    ];
  },
};
