// The editor, for a job that has been saved.

import { address } from '../../../ui/address.js';
import { h } from '../../../ui/dom.js';
import { heading, loaded, panel } from '../../../ui/widgets.js';
import { mayCreate, mayEdit, notAllowed } from '../job-definition.js';
import { jobPath } from '../paths.js';
import { jobEditor } from './job-editor.js';

/** @import { Poller } from '../../../api/poller.js' */
/** @import { Page } from '../../../shell/section.js' */
/** @import { Job } from '../documents.js' */

/** @type {Page} */
export default {
  path: '/jobs/{name}/edit',
  open(context) {
    const [name] = context.variables;
    /** @type {Poller<Job>} */
    const poller = context.watch(jobPath(name), { exact: true });
    const edit = jobEditor(context, name, poller);

    function content() {
      const { identity } = context;
      const job = poller.data;
      if (identity && !(job ? mayEdit(identity, job) : mayCreate(identity))) {
        return notAllowed();
      } else if (identity && job) {
        edit.begin(job);
      }
      return identity && edit.hasBegun() ? edit.form() : !job && panel({}, loaded(poller));
    }

    return () => [heading(['Editing ', h('a.name', { href: address(jobPath(name)) }, name)]), content()];
  },
};
