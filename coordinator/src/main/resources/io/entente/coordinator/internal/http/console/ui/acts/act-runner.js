// Offers an act through its dialog, and then says on the page what came of it.

import { confirmAct, UNANSWERED } from './confirm-dialog.js';
import { h } from '../dom.js';
import { note } from '../widgets.js';

const ENDINGS = {
  accepted: { tone: 'good', title: 'Accepted. ' },
  refused: { tone: 'bad', title: 'Refused. ' },
  unknown: {
    tone: 'warn',
    title: 'Not known. ',
    advice: ' The act may have taken effect: look at the history before you repeat it.',
  },
};

/**
 * @param {import('../../shell/page-context.js').Visit} visit
 * @param {() => void} onSent
 * @returns {{offer: (act: object) => void, outcome: () => import('../dom.js').Content}}
 */
export function offering(visit, onSent) {
  let result;
  return {
    async offer(act) {
      result = undefined;
      visit.redraw();
      result = await confirmAct(act, visit.signal);
      if (result && !visit.signal.aborted) {
        onSent();
        visit.redraw();
        // After that redraw. The button that had the focus may be gone by the next one.
        queueMicrotask(() => document.getElementById('outcome')?.focus());
      }
    },
    outcome() {
      const ending = ENDINGS[result?.ended];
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
