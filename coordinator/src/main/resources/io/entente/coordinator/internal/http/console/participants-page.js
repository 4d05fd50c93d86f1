// Resources and origins, their instances, and the calls that wait for them.

import { address } from './address.js';
import { h } from './dom.js';
import { nameFilter } from './filters.js';
import { count, number } from './format.js';
import { badge, empty, expander, heading, loaded, panel, table } from './widgets.js';

const SHOWN = 100;

/** @type {import('./pages.js').Page} */
export default {
  path: '/participants',
  title: 'Participants',
  open(visit) {
    const participants = visit.watch('/participants');
    const rest = expander(visit.redraw);
    return () => {
      const filter = nameFilter(visit, 'Filter by name');
      return [
        heading(
          'Participants',
          'Any instance of a resource can finish any of its branches. An HTTP origin shows only while calls wait for it.',
        ),
        panel(
          { title: 'Resources', aside: filter.field },
          loaded(participants, ({ resources }) => {
            if (resources.length === 0) {
              return empty(
                'No participant has connected',
                'A resource shows here once an SDK serves it, or a call waits for it.',
              );
            }
            const found = resources
              .filter((each) => filter.passes(each.resource))
              .sort((a, b) => trouble(b) - trouble(a));
            const shown = rest.all ? found : found.slice(0, SHOWN);
            return found.length === 0
              ? empty('No resource has such a name')
              : [list(shown), rest.foot(shown.length, found.length)];
          }),
        ),
      ];
    };
  },
};

function trouble({ instances, waiting }) {
  return instances.length > 0 ? 0 : waiting > 0 ? 2 : 1;
}

function list(resources) {
  return table(resources, (each) => each.resource, [
    { title: 'Resource', cell: name },
    { title: 'State', cell: state },
    {
      title: 'Calls waiting',
      cell: ({ resource, waiting }) =>
        waiting > 0 ? h('a', { href: address('/transactions', { resource, open: true }) }, number(waiting)) : '0',
      kind: 'figure',
    },
    { title: 'Instances', cell: instanceList, kind: 'wide' },
    { title: 'Barrier store', cell: (each) => h('span.name.muted', each.store ?? '–') },
  ]);
}

function name({ resource, kind, retry }) {
  return [
    h('a.name', { href: address('/transactions', { resource }) }, resource),
    h('div.muted', [kind, retry && `retry ${retry}`].filter(Boolean).join(', ')),
  ];
}

/** The API gives an origin one nameless instance while it can be reached. */
function isOrigin({ resource }) {
  return resource.includes('://');
}

function state(each) {
  const { instances, waiting } = each;
  if (instances.length > 0) {
    return badge('good', isOrigin(each) ? 'Reachable' : count(instances.length, 'instance'));
  }
  return badge(waiting > 0 ? 'bad' : 'warn', isOrigin(each) ? 'Unreachable' : 'No instance');
}

function instanceList(each) {
  return isOrigin(each)
    ? each.instances.map(({ inFlight }) => `Over HTTP, ${number(inFlight)} in flight`)
    : h('ul.lines', each.instances.map(instance));
}

function instance({ application, id, address: from, inFlight }) {
  return h(
    'li',
    { key: id },
    h('strong', h('bdi', application)),
    ` at ${from}, ${number(inFlight)} in flight`,
    h('div.name.muted', id),
  );
}
