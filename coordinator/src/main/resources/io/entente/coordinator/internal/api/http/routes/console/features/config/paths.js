// The addresses of configurations.

/**
 * @param {string} application
 * @returns {string} the path of its configuration, in the console and under `/v1`
 */
export function configPath(application) {
  return `/config/${encodeURIComponent(application)}`;
}
