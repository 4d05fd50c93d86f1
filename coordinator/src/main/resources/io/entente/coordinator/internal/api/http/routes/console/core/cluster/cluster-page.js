// The cluster's nodes. The page asks the leader, which alone can tell that a node is unreachable, and also the
// node that serves the page, which answers even when there is no leader.

import { h } from '../../ui/dom.js';
import { count, words } from '../../ui/format.js';
import { badge, heading, loaded, note, panel, table } from '../../ui/widgets.js';

/** @import { Cluster, ClusterNode } from '../../api/documents.js' */
/** @import { Poller } from '../../api/poller.js' */
/** @import { Page } from '../../shell/section.js' */
/** @import { Tone } from '../../ui/icons.js' */
/** @import { Column } from '../../ui/widgets.js' */

/** @type {Record<string, Tone>} */
const ROLE_TONES = { leader: 'good', follower: 'ready', joining: 'busy', unreachable: 'bad' };

/** @type {Page} */
export default {
  path: '/cluster',
  title: 'Cluster',
  open(context) {
    /** @type {Poller<Cluster>} */
    const ownView = context.watch('/cluster');
    /** @type {Poller<Cluster>} */
    const leaderView = context.watch('/cluster/leader');
    const banners = context.sections.flatMap((section) => section.banner?.(context, '/#/cluster') ?? []);
    return () => {
      const view = leaderView.data && !leaderView.problem && ownView.data?.leader !== null ? leaderView : ownView;
      return [
        heading('Cluster'),
        banners.map((banner) => banner()),
        view.data && !view.problem && healthNote(view.data, view === leaderView),
        panel(
          {
            title: 'Nodes',
            aside: view.data && view.data.nodes.length > 1 && h('span.muted', `As node ${view.data.node} sees them`),
          },
          loaded(view, (cluster) => list(cluster, ownView.data?.node)),
        ),
      ];
    };
  },
};

/**
 * @param {Cluster} cluster
 * @param {boolean} fromLeader
 */
function healthNote({ leader, nodes }, fromLeader) {
  const lost = nodes.filter((node) => node.role === 'unreachable').map((node) => node.id);
  if (leader === null) {
    return note(
      'bad',
      'This node knows no leader, so it neither reads nor writes. The cluster heals by itself once a majority of its nodes can reach one another.',
    );
  } else if (lost.length > 0) {
    return note('warn', `The leader cannot reach ${lost.join(', ')}. The cluster serves as long as it has a majority.`);
  } else if (nodes.length === 1) {
    return note('idle', 'This is a single node. While it is down, transactions wait.');
  }
  return fromLeader && note('good', `Node ${leader} leads, and reaches every other.`);
}

/**
 * @param {Cluster} cluster
 * @param {string | undefined} ownId
 */
function list({ leader, nodes }, ownId) {
  // A node that knows no leader reports all others as followers, even those that are down.
  /** @param {ClusterNode} node */
  const role = (node) =>
    leader === null && node.id !== ownId
      ? badge('idle', 'Not known')
      : badge(ROLE_TONES[node.role] ?? 'idle', words(node.role));
  /** @type {(title: string, field: 'http' | 'rpc' | 'raft') => Column<ClusterNode>} */
  const place = (title, field) => ({ title, cell: (node) => h('code', node[field] ?? '–'), kind: 'tight' });
  return table(nodes, (node) => node.id, [
    {
      title: 'Node',
      cell: (node) => [h('span.name', node.id), node.id === ownId && h('span.muted', ' serves this page')],
      kind: 'tight',
    },
    { title: 'Role', cell: role },
    { title: 'Lag', cell: (node) => (node.lag == null ? '–' : count(node.lag, 'entry', 'entries')), kind: 'wide' },
    place('HTTP', 'http'),
    place('SDKs', 'rpc'),
    place('Raft', 'raft'),
  ]);
}
