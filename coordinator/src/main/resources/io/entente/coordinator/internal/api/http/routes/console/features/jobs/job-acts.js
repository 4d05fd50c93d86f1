// Start, Pause, Resume and Delete. Their routes have no dry run.

import { request } from '../../api/client.js';
import { actRunner } from '../../ui/acts/act-runner.js';
import { address, go } from '../../ui/address.js';
import { formField, h } from '../../ui/dom.js';
import { now } from '../../ui/format.js';
import { present } from '../../ui/present.js';
import { jobPath, runPath } from './paths.js';

/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { Act } from '../../ui/acts/confirm-dialog.js' */
/** @import { Content, View } from '../../ui/content.js' */
/** @import { Job } from './documents.js' */

const PAUSE = {
  label: 'Pause',
  route: 'pause',
  about: 'The times that pass in a pause have no runs. Runs under way go on, and it can still be started by hand.',
  effect: 'The job is paused.',
};

const RESUME = {
  label: 'Resume',
  route: 'resume',
  about: 'Its times count from now. Those that passed in the pause have no runs.',
  effect: 'The job is resumed.',
};

/**
 * @param {PageContext} context
 * @param {string} name
 * @param {() => void} onActed
 * @returns {{on: (job: Job) => Content, outcome: View}}
 */
export function jobActs(context, name, onActed) {
  const path = jobPath(name);
  /** @type {string | undefined} The page to go to, once the act has been accepted. */
  let destination;
  const { offer, outcome } = actRunner(context, () => (destination ? go(address(destination)) : onActed()));
  /** @param {Omit<Act, 'subject'>} act */
  const ask = (act) =>
    offer({ subject: h('code', name), hasNoDryRun: true, takesNoNote: true, takesNoName: true, ...act });

  function start() {
    // Every try in this dialog sends the same time, so that a second one finds the run of the first.
    /** @type {number | undefined} */
    let firstTriedAt;
    ask({
      label: 'Start',
      about: 'Tasks take their business date from the due time. If that time has a run already, this opens it.',
      repeatable: true,
      fields: h(
        'label',
        'Due time, in this browser’s zone (optional; by default now)',
        h('input', { id: 'due', type: 'datetime-local', step: 1, min: '1971-01-02T00:00', max: '9998-12-30T00:00' }),
      ),
      async send(actRequest, form) {
        const dueAt = new Date(formField(present(form), 'due').value || (firstTriedAt ??= now())).toISOString();
        destination = runPath(await request(`${path}/runs`, { query: { wait: 0 }, body: { dueAt } }));
        return { effect: 'The run has started.' };
      },
    });
  }

  /** @param {typeof PAUSE} change */
  function toggle({ route, effect, ...act }) {
    ask({ ...act, repeatable: true, send: () => request(`${path}/${route}`, { body: {} }).then(() => ({ effect })) });
  }

  function remove() {
    ask({
      label: 'Delete',
      about: 'Its tasks and schedule are lost. Runs under way go on, and past runs stay among the transactions.',
      irreversible: true,
      takesNoName: false,
      async send({ by }) {
        await request(`${path}/delete`, { body: { by } });
        destination = '/jobs';
        return { effect: 'The job is deleted.' };
      },
    });
  }

  return {
    outcome,
    on(job) {
      const change = job.paused ? RESUME : PAUSE;
      return [
        h('button.primary', { type: 'button', onclick: start }, 'Start…'),
        h('button', { key: 'pause', type: 'button', onclick: () => toggle(change) }, `${change.label}…`),
        h('button', { key: 'delete', type: 'button', onclick: remove }, 'Delete…'),
      ];
    },
  };
}
