// The editor, for a job that does not exist yet.

import { NEW_JOB_PATH } from './address.js';
import { jobEditing } from './job-editing.js';
import { mayCreate, notAllowed } from './jobs.js';
import { heading } from './widgets.js';

/** @type {import('./pages.js').Page} */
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
