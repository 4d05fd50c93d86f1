// What the pages of the rules and of a configuration share: the version in force, an edit, the history.

import { request } from '../../api/client.js';
import { isOperatorOf } from '../../api/permissions.js';
import { actRunner } from '../acts/act-runner.js';
import { h } from '../dom.js';
import { loaded, panel } from '../widgets.js';
import { describeApplied } from './change-list.js';
import { documentEditor } from './document-editor.js';
import { versionHistory } from './version-history.js';

/** @import { Problem } from '../../api/client.js' */
/** @import { Applied } from '../../api/documents.js' */
/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { Content, View } from '../content.js' */
/** @import { ChangeFormat } from './change-list.js' */
/** @import { DocumentFields } from './document-editor.js' */

/**
 * A document that the coordinator keeps in versions.
 *
 * @template D the document
 * @template W what its editor holds
 * @typedef {object} DocumentKind
 * @property {string} path under `/v1`
 * @property {Content} name as it ends a question, such as `the rules`
 * @property {string} resource what a token must be an operator of, to change it
 * @property {string} takesEffect when a new version takes effect, in a sentence
 * @property {boolean} [opensWhenNew] whether the editor opens by itself while there is no version
 * @property {ChangeFormat} changeFormat
 * @property {DocumentFields<D, W>} editor
 * @property {(document: D) => Content} show
 */

/**
 * @template {{version: number}} D
 * @template W
 * @param {PageContext} context
 * @param {DocumentKind<D, W>} kind
 * @returns {View} all of the page but its heading
 */
export function versionedDocument(context, kind) {
  const poller = context.watch(kind.path, { exact: true, onData });
  const history = versionHistory(context, kind);
  const refresh = () => poller.refresh();
  const { offer, outcome } = actRunner(context, refresh);
  const edit = documentEditor(context, kind, { offer, refresh });
  /** @type {number | undefined} The latest version that has been seen. */
  let known;

  /** @param {D} document */
  function onData(document) {
    if (known === undefined && document.version === 0 && kind.opensWhenNew && !edit.isOpen()) {
      edit.open(document);
    }
    if (known !== document.version) {
      known = document.version;
      history.refresh();
    }
  }

  /**
   * @param {number} version
   * @param {number} from
   */
  function rollBack(version, from) {
    offer({
      label: 'Roll back',
      subject: [kind.name, ` to version ${version}`],
      about: `A rollback is a new version with an old content. ${kind.takesEffect}`,
      wide: true,
      async send(actRequest) {
        const body = { ...actRequest, version, from };
        /** @type {Applied} */
        const applied = await request(`${kind.path}/rollback`, { body, exact: true }).catch(
          (/** @type {Problem} */ problem) => {
            if (problem.status === 409) {
              problem.message = `version ${from} is no longer the latest. Read the history, and choose again`;
              refresh();
            }
            throw problem;
          },
        );
        return describeApplied(applied, kind.changeFormat);
      },
    });
  }

  /** @param {boolean} mayChange */
  function inForce(mayChange) {
    const document = poller.data;
    return panel(
      {
        id: 'in-force',
        title: document && document.version > 0 ? `Version ${document.version} is in force` : 'In force',
        aside:
          document &&
          mayChange &&
          h('button.primary', { id: 'edit', type: 'button', onclick: () => edit.open(document) }, 'Edit'),
      },
      loaded(poller, kind.show),
    );
  }

  return () => {
    const mayChange = isOperatorOf(context.identity, kind.resource);
    return [
      outcome(),
      mayChange && edit.isOpen() ? edit.panel(poller.data, history.since) : inForce(mayChange),
      Boolean(poller.data?.version) && history.panel(mayChange && !edit.isOpen() && rollBack),
    ];
  };
}
