// Opens the dialog for an operator's act, such as a retry, and then says on the page what came of it.

import { focusAfterRedraw, h } from '../dom.js';
import { note } from '../widgets.js';
import { confirmAct, UNANSWERED } from './confirm-dialog.js';

/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { View } from '../content.js' */
/** @import { Tone } from '../icons.js' */
/** @import { Act, ActResult } from './confirm-dialog.js' */

/** @type {Record<ActResult['ended'], {tone: Tone, title: string, advice?: string}>} */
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
 * @returns {{offer: (act: Act) => void, outcome: View}}
 */
export function actRunner(context, onSent) {
  /** @type {ActResult | undefined} */
  let result;
  return {
    async offer(act) {
      result = undefined;
      context.redraw();
      result = await confirmAct(act, context.signal);
      if (result && !context.signal.aborted) {
        onSent();
        context.redraw();
        // The button that had the focus may soon be gone, so the outcome takes the focus once it is drawn.
        focusAfterRedraw('#outcome');
      }
    },
    outcome() {
      if (!result) {
        return null;
      }
      const ending = OUTCOME_NOTES[result.ended];
      return h(
        'div.page',
        { id: 'outcome', role: 'status', tabindex: -1 },
        note(ending.tone, h('strong', ending.title), result.effect, ending.advice),
        result.unanswered && note('warn', UNANSWERED),
      );
    },
  };
}
