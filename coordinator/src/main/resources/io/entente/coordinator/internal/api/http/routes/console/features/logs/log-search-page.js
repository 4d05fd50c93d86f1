// Finds log lines by xid, application, level and time.

import { choiceField, conditions, filterForm, textField, timeFields } from '../../ui/filters.js';
import { words } from '../../ui/format.js';
import { PagedSearch } from '../../ui/paged-search.js';
import { heading, panel } from '../../ui/widgets.js';
import { LOG_HINT, logTable } from './log-table.js';

/** @import { Page } from '../../shell/section.js' */
/** @import { LogLine } from './log-table.js' */

const CONDITIONS = ['xid', 'application', 'level', 'since', 'until'];
const LEVELS = ['TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR'];

/** @type {Page} */
export default {
  path: '/lines',
  title: 'Log lines',
  open(context) {
    const query = conditions(context, CONDITIONS);
    /** @type {PagedSearch<LogLine>} */
    const search = new PagedSearch(context, '/lines', 'lines', query);
    return () => [
      heading('Log lines'),
      filterForm(
        context,
        textField('xid', query.get('xid'), 'any'),
        textField('application', query.get('application'), 'any'),
        choiceField('level', query.get('level'), LEVELS, (level) =>
          level === 'ERROR' ? 'Error' : `${words(level)} and above`,
        ),
        timeFields(query),
      ),
      panel(
        { title: 'Newest first', id: 'results' },
        search.view({ noun: 'line', list: (lines) => logTable(lines, { withXid: true }), hint: LOG_HINT }),
      ),
    ];
  },
};
