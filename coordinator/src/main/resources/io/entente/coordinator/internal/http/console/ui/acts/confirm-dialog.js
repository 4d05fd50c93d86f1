// The dialog before an act. It shows what a dry run says, and takes the note for the history.

import { h, render } from '../dom.js';
import { capital } from '../format.js';
import { note } from '../widgets.js';

/** @import { Content } from '../dom.js' */

const NAME_KEY = 'entente.name';

/** The warning for an act on a branch whose call is in doubt. */
export const UNANSWERED =
  'A call to this branch has had no answer, so it may have taken effect or yet may. Stop the participant and read the branch’s barrier row before you touch the data.';

/** @typedef {{effect: Content, details?: Content, unanswered?: boolean}} ActAnswer */
/** @typedef {{ended: 'accepted' | 'refused' | 'unknown', effect: Content, unanswered?: boolean}} ActResult */

/**
 * @param {object} act
 * @param {string} act.label
 * @param {Content} act.subject
 * @param {Content} act.about
 * @param {boolean} [act.irreversible] whether it cannot be taken back
 * @param {boolean} [act.wide] whether the details of its dry run need room
 * @param {boolean} [act.needsNote]
 * @param {boolean} [act.needsOutcome]
 * @param {boolean} [act.takesNoNote]
 * @param {boolean} [act.takesNoName]
 * @param {boolean} [act.hasNoDryRun]
 * @param {boolean} [act.repeatable] whether it is safe to send again when its outcome is not known
 * @param {Content} [act.fields] its own
 * @param {(actRequest: object, fields?: HTMLFormControlsCollection) => Promise<ActAnswer>} act.send
 * @param {AbortSignal} signal closes the dialog
 * @returns {Promise<ActResult | undefined>} what came of it, or nothing if it was not sent
 */
export function confirmAct(act, signal) {
  const dialog = document.createElement('dialog');
  const savedName = localStorage.getItem(NAME_KEY) ?? '';
  let outcome;
  let preview;
  let problem;
  let sending = false;
  /** @type {Promise<ActResult> | undefined} */
  let sent;

  const isReady = () => act.hasNoDryRun || Boolean(preview);

  async function sendDryRun() {
    const asked = outcome;
    preview = problem = undefined;
    draw();
    // Some acts are refused without a note, even in a dry run.
    const [answer] = await Promise.allSettled([act.send({ dryRun: true, note: 'dry run', outcome })]);
    if (asked === outcome) {
      preview = answer.value;
      problem = answer.reason && describe(answer.reason);
      draw();
    }
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (sending || !isReady()) {
      return;
    }
    const fields = event.target.elements;
    const by = fields.by?.value.trim() ?? savedName;
    localStorage.setItem(NAME_KEY, by);
    sending = true;
    problem = undefined;
    draw();
    // With no name, a commit or a rollback would count as a caller's word.
    sent = act.send({ by: by || 'console', note: fields.note?.value, outcome }, fields).then(
      (answer) => ({ ended: 'accepted', ...answer }),
      (thrown) => ({ ended: thrown.changedNothing ? 'refused' : 'unknown', effect: `${capital(thrown.message)}.` }),
    );
    const { ended, effect } = await sent;
    sending = false;
    if (ended === 'refused') {
      preview = undefined;
      problem = `Refused: ${effect}`;
      draw();
    } else if (ended === 'unknown' && act.repeatable) {
      problem = `${effect} It may have taken effect, and is safe to send again.`;
      draw();
    } else {
      // Sent again, an act that has taken effect would be refused, and seem not to have.
      dialog.close();
    }
  }

  function choice(value, text) {
    const onchange = () => {
      outcome = value;
      sendDryRun();
    };
    return h('label.flag', h('input', { type: 'radio', name: 'outcome', value, disabled: sending, onchange }), text);
  }

  function dryRunPreview() {
    if (problem) {
      return note('bad', problem);
    } else if (act.hasNoDryRun) {
      return null;
    } else if (preview) {
      return [note('ready', preview.effect), preview.details, preview.unanswered && note('warn', UNANSWERED)];
    }
    return note(
      'idle',
      act.needsOutcome && !outcome ? 'Choose an outcome to see what this would do.' : 'Asking what this would do…',
    );
  }

  function draw() {
    render(
      dialog,
      h(
        'form',
        { onsubmit },
        h('h2', { id: 'act-title' }, `${act.label} `, act.subject, '?'),
        h('p.muted', act.about),
        act.needsOutcome &&
          h(
            'fieldset',
            h('legend', 'The decision rests on this branch. How did its work end?'),
            choice('done', 'Done: it took effect'),
            choice('rejected', 'Rejected: it did not and never will, so roll back'),
          ),
        act.fields,
        h('div.forecast', { role: 'status' }, dryRunPreview()),
        !act.takesNoNote &&
          h(
            'label',
            act.needsNote ? 'Note for the history' : 'Note for the history (optional)',
            h('input', { id: 'note', maxlength: 500, required: act.needsNote, autocomplete: 'off' }),
          ),
        !act.takesNoName &&
          h('label', 'Your name (optional)', h('input', { id: 'by', maxlength: 100, value: savedName })),
        h(
          'div.row.ends',
          h('button', { type: 'button', disabled: sending, onclick: () => dialog.close() }, 'Cancel'),
          h(
            act.irreversible ? 'button.grave' : 'button.primary',
            { type: 'submit', disabled: !isReady() },
            sending ? 'Sending…' : act.label,
          ),
        ),
      ),
    );
  }

  return new Promise((resolve) => {
    const close = () => dialog.close();
    signal.addEventListener('abort', close);
    // Escape cannot call off an act that has been sent. A second one closes the dialog all the same.
    dialog.addEventListener('cancel', (event) => sending && event.preventDefault());
    // An Enter that opened the dialog and is still held down must not confirm it too.
    dialog.addEventListener('keydown', (event) => event.key === 'Enter' && event.repeat && event.preventDefault());
    dialog.onclose = () => {
      signal.removeEventListener('abort', close);
      dialog.remove();
      resolve(sent);
    };
    dialog.setAttribute('aria-labelledby', 'act-title');
    dialog.classList.toggle('roomy', Boolean(act.wide));
    document.body.append(dialog);
    if (act.needsOutcome || act.hasNoDryRun) {
      draw();
    } else {
      sendDryRun();
    }
    dialog.showModal();
  });
}

function describe(problem) {
  return problem.isRefusal ? `Refused: ${problem.message}.` : `${capital(problem.message)}.`;
}
