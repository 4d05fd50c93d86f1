// Edits a job: keeps the draft, checks it with a dry run, and saves it. A poll never changes the draft.

import { Problem, request, settled } from '../../../api/client.js';
import { printExactly } from '../../../api/exact-json.js';
import { actRunner } from '../../../ui/acts/act-runner.js';
import { address, go } from '../../../ui/address.js';
import { h } from '../../../ui/dom.js';
import { capital, due, time } from '../../../ui/format.js';
import { present } from '../../../ui/present.js';
import { savedDraft, saveDraft } from '../../../ui/versions/drafts.js';
import { note, panel } from '../../../ui/widgets.js';
import { jobPath, NEW_JOB_PATH } from '../paths.js';
import { scheduleFields } from './job-fields.js';
import { definitionOf, formOf, TaskProblem } from './job-form.js';
import { taskEditor } from './task-editor.js';

/** @import { Poller } from '../../../api/poller.js' */
/** @import { PageContext } from '../../../shell/page-context.js' */
/** @import { ActRequest } from '../../../ui/acts/confirm-dialog.js' */
/** @import { FormEvent, View } from '../../../ui/content.js' */
/** @import { Draft } from '../../../ui/versions/drafts.js' */
/** @import { Job, JobDefinition } from '../documents.js' */
/** @import { JobForm } from './job-form.js' */

const NAME = /^\w[\w.@-]*$/;
const BLANK = { plan: { branches: [{ name: 'task-1' }] } };

/**
 * @param {PageContext} context
 * @param {string} [name] none for a new job
 * @param {Poller<Job>} [poller] the job as it is saved
 * @returns {{hasBegun: () => boolean, begin: (job: Job) => void, form: View}}
 */
export function jobEditor(context, name, poller) {
  const isNew = name === undefined;
  const path = isNew ? NEW_JOB_PATH : jobPath(name);
  /** @type {Draft<JobForm> | null} */
  let draft = savedDraft(path) ?? (isNew ? { version: 0, work: formOf('', BLANK) } : null);
  /** @type {{job?: Job, problem?: Problem}} What the last dry run said: the job as it would be, or a problem. */
  let dryRunResult = {};
  let checking = false;
  /** @type {Job | undefined} */
  let saved;
  /** The draft. Call it only once the edit has begun. */
  const current = () => present(draft);
  const tasks = taskEditor(context, () => current().work, change);
  const { offer, outcome } = actRunner(context, () => saved && go(address(jobPath(saved.name))));

  /** @param {Draft<JobForm>} next */
  function keep(next) {
    draft = next;
    dryRunResult = {};
    saveDraft(path, draft);
    context.redraw();
  }

  /** @param {Partial<JobForm>} fields */
  function change(fields) {
    keep({ ...current(), work: { ...current().work, ...fields } });
  }

  function discard() {
    saveDraft(path, null);
    go(address(isNew ? '/jobs' : path));
  }

  /** @param {ActRequest} actRequest */
  async function put({ by, dryRun }) {
    const { version, work } = current();
    const target = work.name.trim();
    if (!NAME.test(target)) {
      throw new Problem(400, 'the job needs a name of A-Z, a-z, 0-9 and _, and after its first character . @ or -');
    }
    const body = { ...definitionOf(work), version, by, dryRun };
    /** @type {Job} */
    const job = await request(jobPath(target), { method: 'PUT', body }).catch((/** @type {Problem} */ problem) => {
      throw inEditorTerms(problem, version, work);
    });
    if (!dryRun) {
      saved = job;
      saveDraft(path, null);
    }
    return job;
  }

  /**
   * Rewords the server's refusal, which names a task by its index, where the editor shows its name.
   *
   * @param {Problem} problem
   * @param {number} version
   * @param {JobForm} work
   */
  function inEditorTerms(problem, version, work) {
    const task = work.tasks[Number(/branches\[(\d+)]/.exec(problem.message)?.[1])];
    if (problem.status === 409) {
      poller?.refresh();
      problem.message = isNew
        ? 'a job has this name already, so nothing was saved. Choose another'
        : `version ${version} is no longer the latest, so nothing was saved. Your edit is kept`;
    } else if (task) {
      return new TaskProblem(task, problem.message, problem.status);
    }
    return problem;
  }

  /**
   * Makes a dry run before the dialog opens, so that a wrong field is reported beside the fields.
   *
   * @param {FormEvent} event
   */
  async function review(event) {
    event.preventDefault();
    if (checking) {
      return;
    }
    const asked = draft;
    checking = true;
    dryRunResult = {};
    context.redraw();
    const tried = await settled(put({ dryRun: true }));
    checking = false;
    context.redraw();
    if (draft !== asked || context.signal.aborted) {
      return;
    }
    dryRunResult = { job: tried.value, problem: tried.problem };
    if (dryRunResult.job) {
      offer({
        label: 'Save',
        subject: h('code', dryRunResult.job.name),
        about: 'Runs under way keep the plan that they began with.',
        takesNoNote: true,
        repeatable: true,
        send: async (actRequest) => ({ effect: describeSave(await put(actRequest)) }),
      });
    } else if (dryRunResult.problem instanceof TaskProblem) {
      tasks.select(dryRunResult.problem.taskId);
    }
  }

  /** @param {Job} job */
  function describeSave({ version, nextAt, paused }) {
    const effect =
      version === current().version ? `This is version ${version} as it is. ` : `This makes version ${version}. `;
    if (paused) {
      return [effect, 'The job stays paused.'];
    } else if (nextAt) {
      return [effect, 'It is next due at ', time(nextAt), `, ${due(nextAt)}.`];
    }
    return [effect, current().work.timing === 'hand' ? 'It starts only by hand.' : 'No time will ever be due.'];
  }

  function newerVersionWarning() {
    /** @type {{version: number, definition?: JobDefinition} | undefined} */
    const latest = poller?.problem?.status === 404 ? { version: 0 } : poller?.data;
    if (!latest || saved || latest.version === current().version) {
      return null;
    }
    const rebase = () => {
      keep({ ...current(), version: latest.version });
      document.getElementById('review')?.focus();
    };
    const [news, advice, label] = latest.definition
      ? [
          `Version ${latest.version} was saved while you were editing. `,
          'If you continue, your edit replaces it whole, so copy from it what should stay.',
          `Continue from version ${latest.version}`,
        ]
      : ['The job was deleted while you were editing. ', 'If you continue, saving makes it again.', 'Continue'];
    return h(
      'div.overtaken',
      { id: 'overtaken' },
      note('warn', h('strong', news), `Nothing of yours is lost. ${advice}`),
      latest.definition &&
        h('details', h('summary', `Version ${latest.version}`), h('pre', printExactly(latest.definition))),
      h('div.row', h('button', { type: 'button', onclick: rebase }, label)),
    );
  }

  return {
    hasBegun: () => Boolean(draft),
    begin(job) {
      draft ??= { version: job.version, work: formOf(job.name, job.definition) };
    },
    form: () =>
      h(
        'form.page',
        { id: 'editor', onsubmit: review },
        panel({ id: 'schedule', title: 'Schedule' }, scheduleFields(current().work, change, isNew)),
        tasks.panel(),
        // Below the fields, so that they do not move while someone types.
        outcome(),
        h('div', { role: 'status' }, newerVersionWarning()),
        h(
          'div.saving',
          h(
            'div',
            { id: 'verdict', role: 'alert' },
            dryRunResult.problem && note('bad', `${capital(dryRunResult.problem.message)}.`),
            dryRunResult.job && note('ready', describeSave(dryRunResult.job)),
          ),
          h('button', { type: 'button', onclick: discard }, 'Discard'),
          h('button.primary', { id: 'review', type: 'submit' }, checking ? 'Checking…' : 'Save…'),
        ),
      ),
  };
}
