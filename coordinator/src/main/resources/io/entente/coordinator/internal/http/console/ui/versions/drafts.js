// Edits that are not applied yet. They outlast a visit to another page, a reload and a new sign-in.

const PREFIX = 'entente.draft:';

/**
 * @typedef {object} Draft
 * @property {number} version the one that it is an edit of
 * @property {any} work what its editor holds
 */

/**
 * @param {string} path the document's
 * @returns {Draft | null}
 */
export function savedDraft(path) {
  return JSON.parse(sessionStorage.getItem(PREFIX + path));
}

/**
 * @param {string} path
 * @param {Draft | null} draft null to forget it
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
