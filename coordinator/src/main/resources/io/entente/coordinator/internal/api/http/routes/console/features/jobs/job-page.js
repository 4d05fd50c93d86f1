// One job: its schedule, its graph and its runs.

import { printInline } from '../../api/exact-json.js';
import { block, json } from '../../core/transactions/branch-detail.js';
import { resourceLink } from '../../core/transactions/cause-panel.js';
import { took } from '../../core/transactions/transaction-table.js';
import { address, go } from '../../ui/address.js';
import { h } from '../../ui/dom.js';
import { count, time } from '../../ui/format.js';
import { savedDraft } from '../../ui/versions/drafts.js';
import { empty, facts, heading, labelLinks, loaded, note, panel, table, xidLink } from '../../ui/widgets.js';
import { jobActs } from './job-acts.js';
import {
  impliedOrder,
  mayEdit,
  mayOperate,
  modeOf,
  nextTime,
  partOf,
  scheduleOf,
  targetsOf,
} from './job-definition.js';
import { jobPath } from './paths.js';
import { holdUpText, runBadge, runLink } from './run-links.js';
import { taskPanel } from './task-panel.js';

/** @import { Poller } from '../../api/poller.js' */
/** @import { Page } from '../../shell/section.js' */
/** @import { GraphNode } from '../../ui/graph/graph.js' */
/** @import { Job, JobPlan, RunList, TaskPlan } from './documents.js' */

/** @typedef {Omit<TaskPlan, 'resource' | 'after'> & GraphNode} PlannedTask */

const PAGE = 20;

/** @type {Page} */
export default {
  path: '/jobs/{name}',
  open(context) {
    const [name] = context.variables;
    const path = jobPath(name);
    const after = context.query.get('after');
    /** @type {Poller<Job>} */
    const poller = context.watch(path, { exact: true });
    /** @type {Poller<RunList>} */
    const runs = context.watch(`${path}/runs`, { query: { after, limit: PAGE } });
    const acts = jobActs(context, name, () => context.pollers.forEach((each) => each.refresh()));
    const tasks = taskPanel(context, describe);
    const editLabel = savedDraft(path) ? 'Continue editing' : 'Edit';

    /** @param {Job} job */
    function controls(job) {
      return h(
        'div.controls',
        mayEdit(context.identity, job) &&
          h('button', { type: 'button', onclick: () => go(address(`${path}/edit`)) }, editLabel),
        mayOperate(context.identity, job) && acts.on(job),
      );
    }

    return () => {
      if (!poller.data) {
        return [heading(h('span.name', name)), panel({}, poller.problem?.status === 404 ? unknown() : loaded(poller))];
      }
      return loaded(poller, (job) =>
        h(
          'div.page',
          h('div.heading', { id: 'summary' }, h('div.spread', h('h1.name', name), controls(job)), summary(job)),
          acts.outcome(),
          job.holdUp && note('warn', h('strong', 'Held up: '), holdUpText(job.holdUp), '.'),
          tasks(nodes(job.definition.plan)),
          panel(
            { id: 'runs', title: 'Runs' },
            loaded(runs, (page) => runList(page, path, after)),
          ),
        ),
      );
    };
  },
};

function unknown() {
  return empty('No job has this name', h('a', { href: address('/jobs') }, 'See all jobs'));
}

/** @param {Job} job */
function summary(job) {
  const { cron, every, missed, overlap, plan } = job.definition;
  const labels = plan.labels ?? {};
  const timed = cron || every;
  return facts({
    Schedule: scheduleOf(job.definition),
    Next: (timed || job.paused) && nextTime(job),
    'Last skipped': job.skippedAt && time(job.skippedAt),
    Missed: timed && (missed ?? 'all'),
    Overlap: overlap ?? 'wait',
    Mode: modeOf(plan),
    Saved: [`Version ${job.version}, `, time(job.savedAt), ' by ', h('bdi', job.savedBy)],
    Labels: Object.keys(labels).length > 0 && labelLinks(labels),
  });
}

/**
 * @param {JobPlan} plan
 * @returns {PlannedTask[]}
 */
function nodes(plan) {
  const implied = impliedOrder(plan);
  return plan.branches.map((task, index) => {
    const [resource] = targetsOf(task);
    return {
      ...task,
      resource,
      after: task.after ?? implied[index],
      part: partOf(task),
      tone: 'task',
      state: task.split ? 'Split' : 'Whole',
      caption: task.split ? `${resource} × ${task.split}` : resource,
    };
  });
}

/** @param {PlannedTask} task */
function describe(task) {
  return {
    facts: {
      Resource: resourceLink(task),
      Split: task.split && count(task.split, 'part'),
      Callback: task.callback && `after ${task.callback}`,
      'Call timeout': task.callTimeout,
      Retry: task.retry && h('code', printInline(task.retry)),
    },
    more: block('Input', json(task.input)),
  };
}

/**
 * @param {RunList} page
 * @param {string} path
 * @param {string | null} after
 */
function runList({ runs, next }, path, after) {
  return [
    runs.length === 0
      ? empty(after ? 'No older runs' : 'No runs', 'A run shows here from its start until history expires it.')
      : table(runs, (run) => run.xid, [
          { title: 'Due', cell: runLink, kind: 'tight' },
          { title: 'State', cell: runBadge },
          { title: 'Began', cell: (run) => time(run.createdAt), kind: 'figure' },
          { title: 'Took', cell: (run) => took(run), kind: 'figure' },
          { title: 'Transaction', cell: (run) => xidLink(run.xid), kind: 'wide' },
        ]),
    (after || next) &&
      h(
        'div.panel-foot',
        h('span', after && h('a', { href: address(path) }, 'Latest runs')),
        next && h('a', { href: address(path, { after: next }) }, 'Older runs'),
      ),
  ];
}
