// The alerts that are firing, each with a link to its cause.

import { address } from '../../ui/address.js';
import { h } from '../../ui/dom.js';
import { age, capital } from '../../ui/format.js';
import { icon } from '../../ui/icons.js';
import { loaded, note, panel, xidLink } from '../../ui/widgets.js';

/** @import { Answer } from '../../api/documents.js' */
/** @import { Poller } from '../../api/poller.js' */
/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { Content, View } from '../../ui/content.js' */

/** @typedef {Answer<'/v1/alerts'>} Alerts */
/** @typedef {Alerts['alerts'][number]} Alert */

const SUBJECTS_SHOWN = 5;

/** What a coordinator that is in no cluster calls itself. */
const SINGLE = 'single';

/** @type {Record<string, (subject: string) => Content>} */
const SUBJECT_LINKS = {
  stuck: xidLink,
  old: xidLink,
  'no-instance': (resource) =>
    h('a.name', { key: resource, href: address('/participants', { name: resource }) }, resource),
};

/**
 * Watches the alerts. The leader knows most, but only the node that serves the page can say that there is
 * no leader.
 *
 * @param {PageContext} context
 * @param {string} [link] if given, it shows only the alerts that link there, and nothing while none is firing
 * @returns {View}
 */
export function alertPanel(context, link) {
  /** @type {Poller<Alerts>} */
  const leaders = context.watch('/alerts');
  /** @type {Poller<Alerts>} */
  const local = context.watch('/alerts/local');
  return () => {
    const all = [leaders, local]
      .flatMap((poller) => poller.data?.alerts ?? [])
      .filter((alert) => !link || alert.link === link);
    const alerts = new Map(all.map((alert) => [`${alert.rule} ${alert.node}`, alert]));
    if (alerts.size === 0) {
      // Only the leader's answer can say that all is well.
      return (
        !link &&
        panel(
          { id: 'alerts' },
          loaded(leaders, () => note('good', 'No alert is firing.')),
        )
      );
    }
    return panel(
      { id: 'alerts' },
      loaded(leaders.data?.alerts.length || !local.data ? leaders : local, () =>
        h(
          'ul.alerts',
          { 'aria-label': 'Alerts' },
          [...alerts].map(([key, alert]) => item(key, alert)),
        ),
      ),
    );
  };
}

/**
 * @param {string} key
 * @param {Alert} alert
 */
function item(key, { rule, node, since, summary, subjects, link }) {
  const title = capital(summary);
  const subject = SUBJECT_LINKS[rule] ?? ((/** @type {string} */ name) => h('span.name', name));
  return h(
    'li',
    { key },
    icon('bad'),
    h(
      'div',
      link?.startsWith('/#/') ? h('a.rule', { href: link.slice(1) }, title) : h('span.rule', title),
      subjects.length > 0 &&
        h(
          'div.subjects',
          subjects.slice(0, SUBJECTS_SHOWN).map((name) => subject(name)),
          subjects.length > SUBJECTS_SHOWN && h('span.muted', 'and more'),
        ),
    ),
    h('span.muted.since', `for ${age(since)}`, node !== SINGLE && ` on node ${node}`),
  );
}
