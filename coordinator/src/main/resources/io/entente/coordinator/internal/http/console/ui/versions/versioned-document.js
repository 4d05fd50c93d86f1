// What the pages of the rules and of a configuration share: the version in force, an edit, the history.

import { request } from '../../api/client.js';
import { answerOf } from './change-list.js';
import { h } from '../dom.js';
import { editing } from './document-editor.js';
import { offering } from '../acts/act-runner.js';
import { operates } from '../../api/token.js';
import { versionHistory } from './version-history.js';
import { loaded, panel } from '../widgets.js';

/** @typedef {import('../dom.js').Content} Content */

/**
 * A document that the coordinator keeps in versions.
 *
 * @typedef {object} Subject
 * @property {string} path under `/v1`
 * @property {Content} name as it ends a question, such as `the rules`
 * @property {string} resource what a token must be an operator of, to change it
 * @property {string} reach when a new version takes effect, in a sentence
 * @property {boolean} [opensWhenNew] whether the editor opens by itself while there is no version
 * @property {import('./change-list.js').Spelling} spelling
 * @property {import('./document-editor.js').Editor} editor
 * @property {(document: object) => Content} show
 */

/**
 * @param {import('../../shell/page-context.js').Visit} visit
 * @param {Subject} subject
 * @returns {() => Content} all of the page but its heading
 */
export function versioned(visit, subject) {
  const source = visit.watch(subject.path, { exact: true, onData });
  const history = versionHistory(visit, subject);
  const refresh = () => source.refresh();
  const { offer, outcome } = offering(visit, refresh);
  const edit = editing(visit, subject, { offer, refresh });
  let known;

  function onData(document) {
    if (known === undefined && document.version === 0 && subject.opensWhenNew && !edit.isOpen()) {
      edit.open(document);
    }
    if (known !== document.version) {
      known = document.version;
      history.refresh();
    }
  }

  function rollBack(version, from) {
    offer({
      label: 'Roll back',
      subject: [subject.name, ` to version ${version}`],
      about: `A rollback is a new version with an old content. ${subject.reach}`,
      wide: true,
      async send(order) {
        const body = { ...order, version, from };
        const applied = await request(`${subject.path}/rollback`, { body, exact: true }).catch((problem) => {
          if (problem.status === 409) {
            problem.message = `version ${from} is no longer the latest. Read the history, and choose again`;
            refresh();
          }
          throw problem;
        });
        return answerOf(applied, subject.spelling);
      },
    });
  }

  function inForce(mayChange) {
    const document = source.data;
    return panel(
      {
        id: 'in-force',
        title: document?.version > 0 ? `Version ${document.version} is in force` : 'In force',
        aside:
          document &&
          mayChange &&
          h('button.primary', { id: 'edit', type: 'button', onclick: () => edit.open(document) }, 'Edit'),
      },
      loaded(source, subject.show),
    );
  }

  return () => {
    const mayChange = operates(visit.identity, subject.resource);
    return [
      outcome(),
      mayChange && edit.isOpen() ? edit.panel(source.data, history.since) : inForce(mayChange),
      source.data?.version > 0 && history.panel(mayChange && !edit.isOpen() && rollBack),
    ];
  };
}
