// Offers an act through its dialog, and then says on the page what came of it.

import { h } from '../dom.js';
import { note } from '../widgets.js';
import { confirmAct, UNANSWERED } from './confirm-dialog.js';

/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { Content } from '../dom.js' */

const OUTCOME_NOTES = {
  accepted: { tone: 'good', title: 'Accepted. ' },
  refused: { tone: 'bad', title: 'Refused. ' },
  unknown: {
    tone: 'warn',
    title: 'Not known. ',
    advice: ' The act may have taken effect: look at the history before you repeat it.',
  },
};

/**
 * @param {PageContext} context
 * @param {() => void} onSent
 * @returns {{offer: (act: object) => void, outcome: () => Content}}
 */
export function actRunner(context, onSent) {
  let result;
  return {
    async offer(act) {
      result = undefined;
      context.redraw();
      result = await confirmAct(act, context.signal);
      if (result && !context.signal.aborted) {
        onSent();
        context.redraw();
        // After that redraw. The button that had the focus may be gone by the next one.
        queueMicrotask(() => document.getElementById('outcome')?.focus());
      }
    },
    outcome() {
      const ending = OUTCOME_NOTES[result?.ended];
      return (
        ending &&
        h(
          'div.page',
          { id: 'outcome', role: 'status', tabindex: -1 },
          note(ending.tone, h('strong', ending.title), result.effect, ending.advice),
          result.unanswered && note('warn', UNANSWERED),
        )
      );
    },
  };
}
