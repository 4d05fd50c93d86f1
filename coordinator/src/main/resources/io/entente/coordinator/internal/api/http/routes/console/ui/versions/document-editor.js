// Edits a versioned document: keeps the draft, checks it with a dry run, and applies it. A poll never changes
// the draft.

import { request, settled } from '../../api/client.js';
import { focusAfterRedraw, h } from '../dom.js';
import { capital } from '../format.js';
import { present } from '../present.js';
import { note, panel } from '../widgets.js';
import { describeApplied } from './change-list.js';
import { savedDraft, saveDraft } from './drafts.js';

/** @import { Problem } from '../../api/client.js' */
/** @import { Applied } from '../../api/documents.js' */
/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { Act, ActRequest } from '../acts/confirm-dialog.js' */
/** @import { Content, FormEvent } from '../content.js' */
/** @import { Draft } from './drafts.js' */
/** @import { DocumentKind } from './versioned-document.js' */

/**
 * The fields for one kind of document.
 *
 * @template D the document
 * @template W the work: what the fields hold. It is plain JSON, and is replaced and never changed.
 * @typedef {object} DocumentFields
 * @property {(document: D) => W} begin
 * @property {(work: W, change: (work: W) => void, refused: boolean) => Content} fields
 * @property {(work: W, metadata: ActRequest & {version: number}) => object | string} body makes the body of the
 *     request, or throws a Problem
 * @property {(work: W, latest: D) => W} rebase turns the work into an edit of a later version
 * @property {string} rebaseNote what `rebase` does, for the user
 */

/**
 * @template {{version: number}} D
 * @template W
 * @param {PageContext} context
 * @param {DocumentKind<D, W>} kind
 * @param {{offer: (act: Act) => void, refresh: () => void}} page
 * @returns {{
 *   isOpen: () => boolean,
 *   open: (document: D) => void,
 *   panel: (latest: D | undefined, since: (version: number) => Content) => Content,
 * }}
 */
export function documentEditor(context, kind, { offer, refresh }) {
  const { editor, path } = kind;
  /** @type {Draft<W> | null} */
  let draft = savedDraft(path);
  /** @type {Problem | undefined} */
  let problem;
  let checking = false;

  /** @param {Draft<W> | null} next */
  function keep(next) {
    draft = next;
    saveDraft(path, draft);
    context.redraw();
  }

  /** @param {D} document */
  function open(document) {
    draft = { version: document.version, work: editor.begin(document) };
    problem = undefined;
    context.redraw();
    focusAfterRedraw('#editor :is(textarea, input)');
  }

  function discard() {
    keep(null);
    focusAfterRedraw('#edit');
  }

  /** @param {D} latest */
  function rebaseOn(latest) {
    problem = undefined;
    keep({ version: latest.version, work: editor.rebase(present(draft).work, latest) });
    focusAfterRedraw('#review');
  }

  /** @param {ActRequest} actRequest */
  async function send(actRequest) {
    const sent = present(draft);
    const body = editor.body(sent.work, { ...actRequest, version: sent.version });
    /** @type {Applied} */
    const applied = await request(path, { method: 'PUT', body, exact: true }).catch((/** @type {Problem} */ thrown) => {
      if (thrown.status === 409) {
        thrown.message = `version ${sent.version} is no longer the latest, so nothing was applied. Your edit is kept`;
        refresh();
      }
      throw thrown;
    });
    if (!applied.dryRun && draft === sent) {
      keep(null);
    }
    return describeApplied(applied, kind.changeFormat);
  }

  /**
   * Makes a dry run before the dialog opens, so that a wrong field is reported beside the fields.
   *
   * @param {FormEvent} event
   */
  async function review(event) {
    event.preventDefault();
    if (checking) {
      return;
    }
    checking = true;
    problem = undefined;
    context.redraw();
    const tried = await settled(send({ dryRun: true }));
    checking = false;
    problem = tried.problem;
    context.redraw();
    if (!problem && draft && !context.signal.aborted) {
      offer({ label: 'Apply', subject: ['this edit of ', kind.name], about: kind.takesEffect, wide: true, send });
    }
  }

  /**
   * @param {D} latest
   * @param {number} edited the version that the edit began from
   * @param {(version: number) => Content} since
   */
  function newerVersionWarning(latest, edited, since) {
    return h(
      'div.overtaken',
      { id: 'overtaken' },
      note(
        'warn',
        h('strong', `Version ${latest.version} came into force while you were editing version ${edited}. `),
        `Nothing of yours is lost. ${editor.rebaseNote}`,
      ),
      since(edited),
      h(
        'div.row',
        h('button', { type: 'button', onclick: () => rebaseOn(latest) }, `Continue from version ${latest.version}`),
      ),
    );
  }

  return {
    open,
    isOpen: () => Boolean(draft),
    panel(latest, since) {
      const { version, work } = present(draft);
      return panel(
        { id: 'editor', title: version > 0 ? `Editing version ${version}` : 'Editing the first version' },
        h(
          'form.editor',
          { onsubmit: review },
          editor.fields(work, (changed) => keep({ version, work: changed }), problem?.status === 400),
          h('div', { id: 'edit-problem', role: 'alert' }, problem && note('bad', `${capital(problem.message)}.`)),
          // Below the fields, so that they do not move while someone types.
          h(
            'div',
            { role: 'status' },
            latest && latest.version !== version && newerVersionWarning(latest, version, since),
          ),
          h(
            'div.row.ends',
            h('button', { type: 'button', onclick: discard }, 'Discard'),
            h('button.primary', { id: 'review', type: 'submit' }, checking ? 'Checking…' : 'Review…'),
          ),
        ),
      );
    },
  };
}
