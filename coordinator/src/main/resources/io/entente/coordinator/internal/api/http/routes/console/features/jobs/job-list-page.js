// The jobs: when each starts, what holds it up, and how its latest run stands.

import { address, go } from '../../ui/address.js';
import { h } from '../../ui/dom.js';
import { nameFilter } from '../../ui/filters.js';
import { number, time } from '../../ui/format.js';
import { empty, expander, heading, loaded, panel, table } from '../../ui/widgets.js';
import { mayCreate, nextTime, scheduleOf } from './job-definition.js';
import { jobPath, NEW_JOB_PATH } from './paths.js';
import { holdUpText, runBadge, runLink } from './run-links.js';

/** @import { Poller } from '../../api/poller.js' */
/** @import { Page } from '../../shell/section.js' */
/** @import { Job, JobList } from './documents.js' */

const SHOWN = 100;

/** @type {Page} */
export default {
  path: '/jobs',
  title: 'Jobs',
  open(context) {
    /** @type {Poller<JobList>} */
    const poller = context.watch('/jobs');
    const rest = expander(context.redraw);
    return () => {
      const filter = nameFilter(context, 'Filter by name');
      const creates = mayCreate(context.identity);
      return [
        h(
          'div.spread',
          heading('Jobs', 'Graphs of tasks that start by hand, by a cron line or at an interval.'),
          creates && h('button.primary', { type: 'button', onclick: () => go(address(NEW_JOB_PATH)) }, 'New job'),
        ),
        panel(
          { id: 'jobs', title: 'All jobs', aside: filter.field },
          loaded(poller, ({ jobs }) => {
            if (jobs.length === 0) {
              return none(creates);
            }
            const found = jobs.filter((job) => filter.passes(job.name));
            const shown = rest.all ? found : found.slice(0, SHOWN);
            return found.length === 0
              ? empty('No job has such a name')
              : [list(shown), rest.foot(shown.length, found.length)];
          }),
        ),
      ];
    };
  },
};

/** @param {boolean} creates whether the token may make a job */
function none(creates) {
  return empty(
    'No jobs',
    creates
      ? [
          'Choose New job to draw tasks and their order, or save a file with ',
          h('code', 'entente job apply'),
          '. A task is an action that a participant serves.',
        ]
      : 'One shows here once an operator saves it, if your token covers all its tasks.',
  );
}

/** @param {Job[]} jobs */
function list(jobs) {
  return table(jobs, (job) => job.name, [
    { title: 'Name', cell: ({ name }) => h('a.name', { href: address(jobPath(name)) }, name) },
    {
      title: 'Latest run',
      cell: ({ lastRun }) => (lastRun ? h('span.row', runBadge(lastRun), runLink(lastRun)) : h('span.muted', 'None')),
      kind: 'tight',
    },
    { title: 'Schedule', cell: (job) => scheduleOf(job.definition), kind: 'tight' },
    { title: 'Next', cell: nextTime, kind: 'tight' },
    { title: 'Held up or skipped', cell: remarks, kind: 'wide' },
    { title: 'Tasks', cell: (job) => number(job.definition.plan.branches.length), kind: 'figure' },
  ]);
}

/** @param {Job} job */
function remarks({ holdUp, skippedAt }) {
  return [
    holdUp && h('div', 'Held up: ', holdUpText(holdUp)),
    skippedAt && h('div.muted', 'Last skipped ', time(skippedAt)),
  ];
}
