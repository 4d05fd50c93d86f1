// The token lasts as long as its tab, and is never put in an address.

const TOKEN = 'entente.token';

/** @returns {string | null} */
export function token() {
  return sessionStorage.getItem(TOKEN);
}

/** @param {string | null} value null to forget it */
export function saveToken(value) {
  if (value === null) {
    sessionStorage.removeItem(TOKEN);
  } else {
    sessionStorage.setItem(TOKEN, value);
  }
}

/**
 * @param {{roles: Record<string, string[]>} | undefined} identity
 * @returns {boolean} whether it may repair anything; the server judges each transaction
 */
export function isOperator(identity) {
  return identity?.roles.operator?.length > 0;
}

/**
 * @param {{roles: Record<string, string[]>} | undefined} identity
 * @param {string} resource a name, or `*` to ask about all of them
 * @returns {boolean} whether it is an operator of that, as the server would judge
 */
export function isOperatorOf(identity, resource) {
  return covers(identity, 'operator', resource);
}

/**
 * @param {{roles: Record<string, string[]>} | undefined} identity
 * @param {'operator' | 'caller'} role
 * @param {string} resource a name, or a URL without its query
 * @returns {boolean}
 */
export function covers(identity, role, resource) {
  return (identity?.roles[role] ?? []).some((pattern) =>
    pattern.endsWith('*') ? resource.startsWith(pattern.slice(0, -1)) : resource === pattern,
  );
}
