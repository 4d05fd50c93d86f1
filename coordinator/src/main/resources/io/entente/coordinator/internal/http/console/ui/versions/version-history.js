// A document's versions, newest first, each with its author and its difference from the one before.

import { request } from '../../api/client.js';
import { h } from '../dom.js';
import { count, number, time } from '../format.js';
import { badge, loaded, panel, problemNote } from '../widgets.js';
import { changeList } from './change-list.js';

/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { Content } from '../dom.js' */
/** @import { DocumentKind } from './versioned-document.js' */

const PAGE = 10;
const CHANGES_SHOWN = 6;
const ORIGIN = { version: 0, note: 'Empty, as it was before the first edit.', changes: [] };

/**
 * @param {PageContext} context
 * @param {DocumentKind} kind
 * @returns {{
 *   refresh: () => void,
 *   since: (version: number) => Content,
 *   panel: (rollBack: false | ((version: number, from: number) => void)) => Content,
 * }}
 */
export function versionHistory(context, { path, changeFormat }) {
  const route = `${path}/history`;
  const unfolded = new Set();
  /** With no gap between them. */
  let versions = [];
  let poller;
  let problem;

  /** A version never changes, so the newest page is asked for only when there is a new one. */
  function refresh() {
    if (poller) {
      poller.refresh();
    } else {
      poller = context.watch(route, { query: { limit: PAGE }, exact: true, isFinal: () => true, onData });
    }
  }

  function onData({ versions: newest, next }) {
    const older = versions.filter((each) => each.version < next);
    versions = older[0]?.version === next - 1 ? [...newest, ...older] : newest;
  }

  async function showOlder() {
    const before = versions.at(-1).version;
    const asked = request(route, { query: { after: before, limit: PAGE }, exact: true, signal: context.signal });
    const [page] = await Promise.allSettled([asked]);
    problem = page.reason;
    context.redraw();
    if (page.value && versions.at(-1).version === before) {
      versions = [...versions, ...page.value.versions];
      queueMicrotask(() => document.querySelector(`#versions [data-version="${before - 1}"]`)?.focus());
    }
  }

  function differences({ version, changes }) {
    const all = unfolded.has(version);
    const onclick = () => {
      unfolded[all ? 'delete' : 'add'](version);
      context.redraw();
    };
    const label = all ? 'Show fewer' : `Show all ${count(changes.length, 'change')}`;
    return [
      changeList(all ? changes : changes.slice(0, CHANGES_SHOWN), changeFormat),
      changes.length > CHANGES_SHOWN && h('button.link', { type: 'button', onclick }, label),
    ];
  }

  function entry(each, aside) {
    const { version, at, by, note, restores } = each;
    return h(
      'li.version',
      { key: version, 'data-version': version, tabindex: -1 },
      h(
        'div.spread',
        h(
          'div.subjects',
          h('h3', `Version ${version}`),
          restores != null && badge('undone', `Rollback to ${restores}`),
          at && h('span.muted', time(at), ' by ', h('bdi', by)),
        ),
        aside,
      ),
      note && h('p.prose', note),
      differences(each),
    );
  }

  function list(rollBack) {
    const latest = versions[0]?.version;
    const hasOlder = versions.at(-1)?.version > 1;
    const aside = ({ version }) =>
      version === latest
        ? badge('good', 'In force')
        : rollBack &&
          h(
            'button',
            {
              type: 'button',
              'aria-label': `Roll back to version ${version}`,
              onclick: () => rollBack(version, latest),
            },
            'Roll back…',
          );
    return [
      h(
        'ul',
        (hasOlder || !latest ? versions : [...versions, ORIGIN]).map((each) => entry(each, aside(each))),
      ),
      problem && h('div.version', { role: 'alert' }, problemNote(problem)),
      hasOlder &&
        h(
          'div.panel-foot',
          h('span', `${number(versions.length)} of ${count(latest, 'version')}`),
          h('button', { type: 'button', onclick: showOlder }, 'Show older'),
        ),
    ];
  }

  return {
    refresh,
    since: (version) => [
      h(
        'ul',
        versions.filter((each) => each.version > version).map((each) => entry(each)),
      ),
      versions.at(-1)?.version > version + 1 && h('p.muted', 'The history has the rest.'),
    ],
    panel: (rollBack) =>
      panel(
        { id: 'versions', title: 'History' },
        loaded(poller, () => list(rollBack)),
      ),
  };
}
