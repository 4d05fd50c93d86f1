// The editor, for a job that has been saved.

import { address, jobPath } from '../../../ui/address.js';
import { h } from '../../../ui/dom.js';
import { jobEditing } from './job-editor.js';
import { mayCreate, mayEdit, notAllowed } from '../job-definition.js';
import { heading, loaded, panel } from '../../../ui/widgets.js';

/** @type {import('../../../sections.js').Page} */
export default {
  path: '/jobs/{name}/edit',
  open(visit) {
    const [name] = visit.variables;
    const source = visit.watch(jobPath(name), { exact: true });
    const edit = jobEditing(visit, name, source);

    function content() {
      const { identity } = visit;
      const job = source.data;
      if (identity && !(job ? mayEdit(identity, job) : mayCreate(identity))) {
        return notAllowed();
      } else if (identity && job) {
        edit.begin(job);
      }
      return identity && edit.hasBegun() ? edit.form() : !job && panel({}, loaded(source));
    }

    return () => [heading(['Editing ', h('a.name', { href: address(jobPath(name)) }, name)]), content()];
  },
};
