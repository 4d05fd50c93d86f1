// The addresses of jobs and their runs.

// No job's name starts with @, so this path hides no job.
export const NEW_JOB_PATH = '/jobs/@new';

/**
 * @param {string} name
 * @returns {string} the path of a job, in the console and under `/v1`
 */
export function jobPath(name) {
  return `/jobs/${encodeURIComponent(name)}`;
}

/**
 * @param {{job: string, dueAt: string}} run
 * @returns {string} its path, in the console and under `/v1`
 */
export function runPath({ job, dueAt }) {
  return `${jobPath(job)}/runs/${encodeURIComponent(dueAt)}`;
}
