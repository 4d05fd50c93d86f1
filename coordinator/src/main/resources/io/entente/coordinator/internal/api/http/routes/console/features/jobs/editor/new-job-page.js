// The editor, for a job that does not exist yet.

import { heading } from '../../../ui/widgets.js';
import { mayCreate, notAllowed } from '../job-definition.js';
import { NEW_JOB_PATH } from '../paths.js';
import { jobEditor } from './job-editor.js';

/** @import { Page } from '../../../shell/section.js' */

/** @type {Page} */
export default {
  path: NEW_JOB_PATH,
  name: 'New job',
  open(context) {
    const edit = jobEditor(context);
    return () => [
      heading('New job', 'Tasks run side by side, unless you connect them.'),
      mayCreate(context.identity) ? edit.form() : context.identity && notAllowed(),
    ];
  },
};
