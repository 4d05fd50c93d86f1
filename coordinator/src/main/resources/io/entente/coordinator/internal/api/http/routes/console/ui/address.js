// Addresses live in the fragment, so they can be shared and the server needs no route for them.

/** @typedef {URLSearchParams | Record<string, string | number | boolean | null | undefined>} Query */

/**
 * @param {Query} query
 * @returns {string} `?…` with the values that are not empty, or nothing
 */
export function queryString(query) {
  const pairs = query instanceof URLSearchParams ? [...query] : Object.entries(query);
  const given = pairs.filter(([, value]) => value != null && value !== '');
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text}`;
}

/**
 * @param {string} path such as `/locks`
 * @param {Query} [query]
 * @returns {string} what to put in a link
 */
export function address(path, query = {}) {
  return `#${path}${queryString(query)}`;
}

/**
 * @param {string} xid
 * @returns {string} the path of a transaction, in the console and under `/v1`
 */
export function transactionPath(xid) {
  return `/transactions/${encodeURIComponent(xid)}`;
}

/** @returns {{path: string, query: URLSearchParams}} what the address bar names */
export function currentAddress() {
  const [, path, query] = /^#?([^?]*)(.*)$/s.exec(location.hash) ?? [];
  return { path: path || '/', query: new URLSearchParams(query) };
}

/**
 * Opens an address, afresh if it is the current one.
 *
 * @param {string} target
 */
export function go(target) {
  if (target === location.hash) {
    dispatchEvent(new HashChangeEvent('hashchange'));
  } else {
    location.hash = target;
  }
}

/**
 * @param {string} template such as `/transactions/{xid}`
 * @param {string} path
 * @returns {string[] | null} the path's variables, or null if it does not fit
 */
export function match(template, path) {
  const found = new RegExp(`^${template.replace(/\{\w+}/g, '([^/]+)')}/?$`).exec(path);
  try {
    return found && found.slice(1).map(decodeURIComponent);
  } catch {
    return null; // A broken percent escape names no page.
  }
}
