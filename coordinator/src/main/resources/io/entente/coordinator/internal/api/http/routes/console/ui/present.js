// For a value that the types allow to be missing, though the code around it has made sure that it is there.

/**
 * @template T
 * @param {T} value
 * @returns {NonNullable<T>}
 * @throws {TypeError} if it is missing after all, which is a bug in the console
 */
export function present(value) {
  if (value == null) {
    throw new TypeError('a value that the console relies on is missing');
  }
  return value;
}
