// Finds transactions by status, label, resource and time.

import { h } from '../../ui/dom.js';
import { choiceField, conditions, filterForm, flagField, textField, timeFields } from '../../ui/filters.js';
import { now, time } from '../../ui/format.js';
import { retryAll } from './retry-all.js';
import { Scan } from '../../ui/paged-search.js';
import { isOperator } from '../../api/token.js';
import { transactionTable } from './transaction-table.js';
import { heading, panel } from '../../ui/widgets.js';

const CONDITIONS = ['status', 'stuck', 'open', 'label', 'resource', 'since', 'until'];
const STATUSES = ['ACTIVE', 'COMMITTING', 'COMMITTED', 'ROLLING_BACK', 'ROLLED_BACK'];

/** @type {import('../../sections.js').Page} */
export default {
  path: '/transactions',
  title: 'Transactions',
  open(visit) {
    const query = conditions(visit, CONDITIONS);
    const scan = new Scan(visit, '/transactions', 'transactions', query);
    const retry = retryAll(visit, query, () => scan.restart());
    const mayRetry = () => query.get('stuck') === 'true' && scan.found.length > 0 && isOperator(visit.identity);
    return () => [
      heading('Transactions'),
      filterForm(
        visit,
        choiceField('status', query.get('status'), STATUSES),
        [...query.getAll('label'), ''].map((label, index) => textField('label', label, 'name=value', `label-${index}`)),
        textField('resource', query.get('resource'), 'name or origin'),
        timeFields(query),
        h('div.row', flagField('open', query.get('open')), flagField('stuck', query.get('stuck'))),
      ),
      retry.outcome(),
      panel(
        {
          title: 'Newest first',
          id: 'results',
          aside: h('div.row', h('span.muted', 'As of ', time(now(scan.beganAt))), mayRetry() && retry.button),
        },
        scan.view({
          noun: 'transaction',
          list: (found) => transactionTable(found, now(scan.beganAt)),
          hint:
            query.size > 0
              ? 'Labels and resources must match exactly. Finished transactions are kept only until history expires.'
              : 'None has begun yet, or your token covers none of them.',
        }),
      ),
    ];
  },
};
