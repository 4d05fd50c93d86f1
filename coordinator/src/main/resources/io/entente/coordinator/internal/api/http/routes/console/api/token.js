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
