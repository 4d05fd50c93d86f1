// One run of a job, live: how far each task is, who works on it, and why it failed.

import { request } from '../../api/client.js';
import { isOperatorOf } from '../../api/permissions.js';
import { block } from '../../core/transactions/branch-detail.js';
import { resourceLink } from '../../core/transactions/cause-panel.js';
import { describeEffect } from '../../core/transactions/transaction-acts.js';
import { took } from '../../core/transactions/transaction-table.js';
import { actRunner } from '../../ui/acts/act-runner.js';
import { address, transactionPath } from '../../ui/address.js';
import { h } from '../../ui/dom.js';
import { count, number, time, words } from '../../ui/format.js';
import { icon } from '../../ui/icons.js';
import { badge, empty, facts, heading, loaded, panel, xidLink } from '../../ui/widgets.js';
import { jobPath, runPath } from './paths.js';
import { runBadge } from './run-links.js';
import { taskPanel } from './task-panel.js';

/** @import { Identity } from '../../api/documents.js' */
/** @import { Poller } from '../../api/poller.js' */
/** @import { Page } from '../../shell/section.js' */
/** @import { Act } from '../../ui/acts/confirm-dialog.js' */
/** @import { Content } from '../../ui/content.js' */
/** @import { GraphNode } from '../../ui/graph/graph.js' */
/** @import { Tone } from '../../ui/icons.js' */
/** @import { Run, RunTask, WholeRun } from './documents.js' */

/** @typedef {Omit<RunTask, 'state'> & GraphNode} RunningTask */

const FAILURES_SHOWN = 3;

/** @type {Record<string, Tone>} */
const TONES = {
  failed: 'bad',
  running: 'busy',
  queued: 'warn',
  waiting: 'idle',
  undone: 'undone',
  skipped: 'skipped',
  resolved: 'ready',
  done: 'good',
};

/** @type {Page} */
export default {
  path: '/jobs/{name}/runs/{dueAt}',
  open(context) {
    const [job, dueAt] = context.variables;
    let finished = false;
    /** @type {Poller<WholeRun>} */
    const poller = context.watch(runPath({ job, dueAt }), {
      everyMs: 1000,
      isFinal: () => finished,
      onData: (run) => (finished = Boolean(run.finishedAt)),
    });
    const { offer, outcome } = actRunner(context, () => poller.refresh());
    const tasks = taskPanel(context, describe);
    const jobLink = h('a.name', { href: address(jobPath(job)) }, job);

    return () => {
      if (!poller.data) {
        const unknown = empty('The job has no run for this time', 'It has not begun, or it finished longer ago than the retention.');
        return [heading(jobLink), panel({}, poller.problem?.status === 404 ? unknown : loaded(poller))];
      }
      return loaded(poller, (run) =>
        h(
          'div.page',
          summary(run, jobLink),
          outcome(),
          run.state === 'failed' && failure(run, mayRerun(context.identity, run) && (() => offer(rerun(run)))),
          tasks(run.tasks.map(node)),
        ),
      );
    };
  },
};

/**
 * @param {WholeRun} run
 * @param {Content} jobLink
 */
function summary(run, jobLink) {
  const done = run.tasks.filter((task) => task.state === 'done');
  return h(
    'div.heading',
    { id: 'summary' },
    h('div.row.wraps', h('h1', jobLink, ' due ', time(run.dueAt)), runBadge(run)),
    facts({
      'Tasks done': `${number(done.length)} of ${number(run.tasks.length)}`,
      Began: time(run.createdAt),
      Took: took(run),
      Transaction: xidLink(run.xid),
    }),
  );
}

/**
 * A run names only the origin of a task's URLs, so a role for some paths of that origin may be enough.
 *
 * @param {Identity | undefined} identity
 * @param {WholeRun} run
 */
function mayRerun(identity, run) {
  const patterns = identity?.roles.operator ?? [];
  return run.tasks.every(
    ({ resource }) =>
      isOperatorOf(identity, resource) || patterns.some((pattern) => pattern.startsWith(`${resource}/`)),
  );
}

/**
 * @param {Run} run
 * @returns {Act}
 */
function rerun({ xid, job }) {
  return {
    label: 'Rerun',
    subject: ['what failed in this run of ', h('code', job)],
    about: 'Failed tasks get their attempts afresh. Tasks and parts that are done do not run again.',
    async send(actRequest) {
      return describeEffect(await request(`${transactionPath(xid)}/retry`, { body: actRequest }));
    },
  };
}

/**
 * @param {WholeRun} run
 * @param {false | (() => void)} onRerun
 */
function failure(run, onRerun) {
  const failed = run.tasks.filter((task) => task.state === 'failed');
  /** @type {(title: Content, error?: string | null) => Content} */
  const holdUp = (title, error) =>
    h('div.hold-up', h('h2', icon('bad'), h('span', title)), error && h('pre.error', error));
  return h(
    'section.panel.cause',
    { id: 'cause', 'data-tone': 'bad' },
    failed.length === 0 && holdUp('It came from a backup, and is held'),
    failed.slice(0, FAILURES_SHOWN).map((task) => holdUp([h('code', task.name), ' has failed'], task.error)),
    failed.length > FAILURES_SHOWN && h('p', `And ${count(failed.length - FAILURES_SHOWN, 'more task')}.`),
    h(
      'div.controls',
      failed.length > 0 && onRerun && h('button.primary', { type: 'button', onclick: onRerun }, 'Rerun…'),
      h(
        'p.muted',
        failed.length > 0 ? 'It waits for an operator, who can also give a task up in ' : 'An operator can release ',
        h('a', { href: address(transactionPath(run.xid)) }, 'its transaction'),
        '.',
      ),
    ),
  );
}

/**
 * @param {RunTask} task
 * @returns {RunningTask}
 */
function node(task) {
  const state = words(task.state);
  const partly = task.state === 'running' && task.progress > 0 && percent(task);
  const amount = task.parts > 1 ? `${task.partsDone} of ${task.parts}` : partly;
  return {
    ...task,
    tone: TONES[task.state] ?? 'idle',
    state,
    caption: amount ? `${state}, ${amount}` : state,
  };
}

/** @param {{progress: number}} task */
function percent({ progress }) {
  return `${Math.floor(100 * progress + 1e-9)}%`;
}

/** @param {RunningTask} task */
function describe(task) {
  return {
    badge: badge(task.tone, task.state),
    facts: {
      Resource: resourceLink({ resource: task.resource, urls: task.resource.includes('/') }),
      Progress: percent(task),
      'Parts done': task.parts > 1 && `${number(task.partsDone)} of ${number(task.parts)}`,
      Instances:
        task.instances.length > 0 &&
        h(
          'span.subjects',
          task.instances.map((instance) => h('span.name', instance)),
        ),
    },
    more: [
      task.state === 'Queued' && h('p.muted', 'It waits for an instance with a free thread, or for its next attempt.'),
      task.state === 'Resolved' && h('p.muted', 'An operator has given it up, or has done its work by hand.'),
      task.error && block('Last error', h('pre', task.error)),
    ],
  };
}
