// The retry of all the transactions that a search finds.

import { Problem, request } from '../../api/client.js';
import { actRunner } from '../../ui/acts/act-runner.js';
import { h } from '../../ui/dom.js';
import { count, number } from '../../ui/format.js';

/** @import { ActEffect } from '../../api/documents.js' */
/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { Act, ActRequest } from '../../ui/acts/confirm-dialog.js' */
/** @import { Content, View } from '../../ui/content.js' */

const MOST_AT_ONCE = 1000;

/**
 * @param {PageContext} context
 * @param {URLSearchParams} conditions
 * @param {() => void} onSent
 * @returns {{button: Content, outcome: View}}
 */
export function retryAll(context, conditions, onSent) {
  const { offer, outcome } = actRunner(context, onSent);
  /** @type {Act} */
  const act = {
    label: 'Retry all',
    subject: 'that match',
    about: [
      'Retries every open transaction with ',
      [...conditions].map(([name, value], index) => [index > 0 && ' and ', h('code', `${name}=${value}`)]),
      ', even those that are not shown. ',
      conditions.has('resource') && 'It calls only the branches on that resource. ',
      'It leaves the branches that an operator has parked, since someone may be doing their work by hand.',
    ],
    async send(actRequest) {
      const effects = await everyPage(conditions, actRequest);
      const refused = effects.filter((each) => each.refused);
      const idle = effects.filter((each) => each.effect.startsWith('nothing'));
      return {
        effect: [
          `This retries ${count(effects.length - refused.length - idle.length, 'transaction')}.`,
          idle.length > 0 && ` There is nothing to do for ${number(idle.length)} more.`,
          refused.length > 0 && ` It is refused for ${number(refused.length)} more, such as: ${refused[0].effect}.`,
        ],
        unanswered: false,
      };
    },
  };
  return { outcome, button: h('button', { type: 'button', onclick: () => offer(act) }, 'Retry all…') };
}

/**
 * @param {URLSearchParams} conditions
 * @param {ActRequest} body
 */
async function everyPage(conditions, body) {
  const query = new URLSearchParams(conditions);
  /** @type {ActEffect[]} */
  const all = [];
  query.set('limit', String(MOST_AT_ONCE));
  /** @type {string | null} */
  let next = '';
  while (next !== null) {
    query.set('after', next);
    /** @type {{transactions: ActEffect[], next: string | null}} */
    const page = await request('/acts/retry', { query, body }).catch((/** @type {Problem} */ problem) => {
      // Earlier pages have taken effect, so a refusal of a later one must not read as "nothing has changed".
      throw next && !body.dryRun ? new Problem(0, problem.message) : problem;
    });
    all.push(...page.transactions);
    next = page.next;
  }
  return all;
}
