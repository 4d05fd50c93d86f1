// Edits that are not applied yet. They outlast a visit to another page, a reload and a new sign-in.

const PREFIX = 'entente.draft:';

/**
 * @template W
 * @typedef {object} Draft
 * @property {number} version the one that it is an edit of
 * @property {W} work what its editor holds, as plain JSON
 */

/**
 * @template W
 * @param {string} path the document's
 * @returns {Draft<W> | null}
 */
export function savedDraft(path) {
  return JSON.parse(sessionStorage.getItem(PREFIX + path) ?? 'null');
}

/**
 * @param {string} path
 * @param {Draft<unknown> | null} draft null to forget it
 */
export function saveDraft(path, draft) {
  sessionStorage.removeItem(PREFIX + path);
  try {
    if (draft) {
      sessionStorage.setItem(PREFIX + path, JSON.stringify(draft));
    }
  } catch {
    // The storage is full. The edit goes on, and lasts as long as its page.
  }
}

export function forgetDrafts() {
  Object.keys(sessionStorage)
    .filter((key) => key.startsWith(PREFIX))
    .forEach((key) => sessionStorage.removeItem(key));
}
