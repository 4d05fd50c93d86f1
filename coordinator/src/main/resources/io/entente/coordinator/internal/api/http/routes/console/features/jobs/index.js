// Jobs: their list, their editor and their runs.

import editJobPage from './editor/edit-job-page.js';
import newJobPage from './editor/new-job-page.js';
import jobListPage from './job-list-page.js';
import jobPage from './job-page.js';
import { runLinkOf } from './run-links.js';
import runPage from './run-page.js';

/** @import { Section } from '../../shell/section.js' */

/** @type {import('../../shell/section.js').Section} */
export default {
  pages: [jobListPage, newJobPage, jobPage, editJobPage, runPage],
  stylesheets: [import.meta.resolve('./jobs.css'), import.meta.resolve('./editor/job-editor.css')],
  transactionFacts: (xid) => ({ 'Run of a job': runLinkOf(xid) }),
};
