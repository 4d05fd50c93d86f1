// The coordinator's sequences, and the number that each gives next.

import { printExactly } from '../../api/exact-json.js';
import { h } from '../../ui/dom.js';
import { nameFilter } from '../../ui/filters.js';
import { badge, empty, expander, heading, loaded, note, panel, table } from '../../ui/widgets.js';

/** @import { Schemas } from '../../api/documents.js' */
/** @import { Poller } from '../../api/poller.js' */
/** @import { Page } from '../../shell/section.js' */

/** @typedef {Schemas['Sequence']} Sequence */

const SHOWN = 100;

/** @type {Page} */
export default {
  path: '/sequences',
  title: 'Sequences',
  open(context) {
    /** @type {Poller<{sequences: Sequence[]}>} */
    const poller = context.watch('/sequences', { exact: true });
    const rest = expander(context.redraw);
    return () => {
      const filter = nameFilter(context, 'Filter by name');
      return [
        heading('Sequences'),
        poller.data?.sequences.some((each) => each.held) &&
          note(
            'parked',
            'A held sequence came from a backup, which has not seen its latest numbers. Find the highest in your own data, then run ',
            h('code', 'entente sequence release NAME --next N'),
            '.',
          ),
        panel(
          { title: 'By name', aside: filter.field },
          loaded(poller, ({ sequences }) => {
            if (sequences.length === 0) {
              return empty('No sequences', [
                'To make one, run ',
                h('code', 'entente sequence create NAME --kind gapless'),
                '.',
              ]);
            }
            const found = sequences
              .filter((each) => filter.passes(each.name))
              .sort((a, b) => Number(b.held) - Number(a.held));
            const shown = rest.all ? found : found.slice(0, SHOWN);
            return found.length === 0
              ? empty('No sequence has such a name')
              : [list(shown), rest.foot(shown.length, found.length)];
          }),
        ),
      ];
    };
  },
};

/** @param {Sequence[]} sequences */
function list(sequences) {
  return table(sequences, (each) => each.name, [
    { title: 'Name', cell: (each) => h('span.name', each.name) },
    { title: 'Next', cell: (each) => h('code', printExactly(each.next)), kind: 'figure' },
    { title: 'Start', cell: (each) => h('code', printExactly(each.start)), kind: 'figure' },
    { title: 'Kind', cell: (each) => each.kind, kind: 'tight' },
    { title: 'State', cell: (each) => (each.held ? badge('parked', 'Held') : badge('good', 'Serving')), kind: 'wide' },
  ]);
}
