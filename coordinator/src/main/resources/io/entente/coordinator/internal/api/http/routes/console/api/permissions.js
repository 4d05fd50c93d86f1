// What a token may do. The console uses this only to hide controls: the server checks every request.

/** @import { Identity } from './documents.js' */

/**
 * @param {Identity | undefined} identity
 * @returns {boolean} whether it may repair anything; the server judges each transaction
 */
export function isOperator(identity) {
  return Boolean(identity?.roles.operator?.length);
}

/**
 * @param {Identity | undefined} identity
 * @param {string} resource a name, or `*` to ask about all of them
 * @returns {boolean} whether it is an operator of that, as the server would judge
 */
export function isOperatorOf(identity, resource) {
  return covers(identity, 'operator', resource);
}

/**
 * @param {Identity | undefined} identity
 * @param {'operator' | 'caller'} role
 * @param {string} resource a name, or a URL without its query
 * @returns {boolean}
 */
export function covers(identity, role, resource) {
  return (identity?.roles[role] ?? []).some((pattern) =>
    pattern.endsWith('*') ? resource.startsWith(pattern.slice(0, -1)) : resource === pattern,
  );
}
