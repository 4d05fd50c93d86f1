// An edit of a versioned document, from its first keystroke through its review. Polls never touch it.

import { request } from '../../api/client.js';
import { h } from '../dom.js';
import { capital } from '../format.js';
import { note, panel } from '../widgets.js';
import { describeApplied } from './change-list.js';
import { savedDraft, saveDraft } from './drafts.js';

/** @import { PageContext } from '../../shell/page-context.js' */
/** @import { Content } from '../dom.js' */
/** @import { DocumentKind } from './versioned-document.js' */

/**
 * The fields for one kind of document. Its `work` is plain JSON, and is replaced and never changed.
 *
 * @typedef {object} DocumentFields
 * @property {(document: object) => any} begin
 * @property {(work: any, change: (work: any) => void, refused: boolean) => Content} fields
 * @property {(work: any, metadata: object) => object | string} body the request, or it throws a Problem
 * @property {(work: any, latest: object) => any} rebase the work, as an edit of a later version
 * @property {string} rebaseNote what `rebase` does, for the user
 */

/**
 * @param {PageContext} context
 * @param {DocumentKind} kind
 * @param {{offer: (act: object) => void, refresh: () => void}} page
 * @returns {{
 *   isOpen: () => boolean,
 *   open: (document: object) => void,
 *   panel: (latest: object | undefined, since: (version: number) => Content) => Content,
 * }}
 */
export function documentEditor(context, kind, { offer, refresh }) {
  const { editor, path } = kind;
  let draft = savedDraft(path);
  let problem;
  let checking = false;

  function keep(next) {
    draft = next;
    saveDraft(path, draft);
    context.redraw();
  }

  /** After the redraw that is due. */
  function focus(selector) {
    queueMicrotask(() => document.querySelector(selector)?.focus());
  }

  function open(document) {
    draft = { version: document.version, work: editor.begin(document) };
    problem = undefined;
    context.redraw();
    focus('#editor :is(textarea, input)');
  }

  function discard() {
    keep(null);
    focus('#edit');
  }

  function rebaseOn(latest) {
    problem = undefined;
    keep({ version: latest.version, work: editor.rebase(draft.work, latest) });
    focus('#review');
  }

  async function send(actRequest) {
    const sent = draft;
    const body = editor.body(sent.work, { ...actRequest, version: sent.version });
    const applied = await request(path, { method: 'PUT', body, exact: true }).catch((thrown) => {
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

  /** Tries it before the dialog does, so that a wrong field is named where it can be mended. */
  async function review(event) {
    event.preventDefault();
    if (checking) {
      return;
    }
    checking = true;
    problem = undefined;
    context.redraw();
    const [tried] = await Promise.allSettled([send({ dryRun: true })]);
    checking = false;
    problem = tried.reason;
    context.redraw();
    if (!problem && draft && !context.signal.aborted) {
      offer({ label: 'Apply', subject: ['this edit of ', kind.name], about: kind.takesEffect, wide: true, send });
    }
  }

  function newerVersionWarning(latest, since) {
    return h(
      'div.overtaken',
      { id: 'overtaken' },
      note(
        'warn',
        h('strong', `Version ${latest.version} came into force while you were editing version ${draft.version}. `),
        `Nothing of yours is lost. ${editor.rebaseNote}`,
      ),
      since(draft.version),
      h(
        'div.row',
        h('button', { type: 'button', onclick: () => rebaseOn(latest) }, `Continue from version ${latest.version}`),
      ),
    );
  }

  return {
    open,
    isOpen: () => Boolean(draft),
    panel: (latest, since) =>
      panel(
        { id: 'editor', title: draft.version > 0 ? `Editing version ${draft.version}` : 'Editing the first version' },
        h(
          'form.editor',
          { onsubmit: review },
          editor.fields(draft.work, (work) => keep({ ...draft, work }), problem?.status === 400),
          h('div', { id: 'edit-problem', role: 'alert' }, problem && note('bad', `${capital(problem.message)}.`)),
          // Below the fields, so that they do not move while someone types.
          h('div', { role: 'status' }, latest && latest.version !== draft.version && newerVersionWarning(latest, since)),
          h(
            'div.row.ends',
            h('button', { type: 'button', onclick: discard }, 'Discard'),
            h('button.primary', { id: 'review', type: 'submit' }, checking ? 'Checking…' : 'Review…'),
          ),
        ),
      ),
  };
}
