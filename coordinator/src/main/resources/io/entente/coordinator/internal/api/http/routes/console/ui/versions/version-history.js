// A document's versions, newest first, each with its author and its difference from the one before.

import { request, settled } from '../../api/client.js';
import { focusAfterRedraw, h } from '../dom.js';
import { count, number, time } from '../format.js';
import { badge, loaded, panel, problemNote } from '../widgets.js';
import { changeList } from './change-list.js';

/** @import { Problem } from '../../api/client.js' */
/** @import { Version, Versions } from '../../api/documents.js' */
/** @import { Poller } from '../../api/poller.js' */
/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { Content } from '../content.js' */
/** @import { ChangeFormat } from './change-list.js' */

/** @typedef {Pick<Version, 'version' | 'note' | 'changes'> & Partial<Version>} ListedVersion */
/** @typedef {false | ((version: number, from: number) => void)} RollBack false if none is offered */

const PAGE = 10;
const CHANGES_SHOWN = 6;
/** @type {ListedVersion} */
const ORIGIN = { version: 0, note: 'Empty, as it was before the first edit.', changes: [] };

/**
 * @param {PageContext} context
 * @param {{path: string, changeFormat: ChangeFormat}} kind
 * @returns {{
 *   refresh: () => void,
 *   since: (version: number) => Content,
 *   panel: (rollBack: RollBack) => Content,
 * }}
 */
export function versionHistory(context, { path, changeFormat }) {
  const route = `${path}/history`;
  /** @type {Set<number>} The versions that show all their changes. */
  const unfolded = new Set();
  /** @type {Version[]} The newest first, with no gap between them. */
  let versions = [];
  /** @type {Poller<Versions>} */
  let poller;
  /** @type {Problem | undefined} */
  let problem;

  const oldestShown = () => versions.at(-1)?.version ?? 0;

  /** A version never changes, so the newest page is asked for only when there is a new one. */
  function refresh() {
    if (poller) {
      poller.refresh();
    } else {
      poller = context.watch(route, { query: { limit: PAGE }, exact: true, isFinal: () => true, onData });
    }
  }

  /** @param {Versions} page */
  function onData({ versions: newest, next }) {
    const older = versions.filter((each) => each.version < Number(next));
    versions = older[0]?.version === Number(next) - 1 ? [...newest, ...older] : newest;
  }

  async function showOlder() {
    const before = oldestShown();
    /** @type {Promise<Versions>} */
    const asked = request(route, { query: { after: before, limit: PAGE }, exact: true, signal: context.signal });
    const page = await settled(asked);
    problem = page.problem;
    context.redraw();
    if (page.value && oldestShown() === before) {
      versions = [...versions, ...page.value.versions];
      focusAfterRedraw(`#versions [data-version="${before - 1}"]`);
    }
  }

  /** @param {ListedVersion} each */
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

  /**
   * @param {ListedVersion} each
   * @param {Content} [aside]
   */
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

  /** @param {RollBack} rollBack */
  function list(rollBack) {
    const latest = versions[0]?.version;
    const hasOlder = oldestShown() > 1;
    /** @param {ListedVersion} each */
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
      oldestShown() > version + 1 && h('p.muted', 'The history has the rest.'),
    ],
    panel: (rollBack) =>
      panel(
        { id: 'versions', title: 'History' },
        loaded(poller, () => list(rollBack)),
      ),
  };
}
