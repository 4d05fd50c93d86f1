// The API's documents about jobs.

import type { Answer, Schemas } from '../../api/documents.js';

export type Job = Schemas['Job'];
export type JobList = Answer<'/v1/jobs'>;
export type JobDefinition = Schemas['JobDefinition'];
export type JobPlan = JobDefinition['plan'];
export type TaskPlan = Schemas['BranchPlan'];
export type Retry = Schemas['Retry'];

/** It has no `tasks` in a list. */
export type Run = NonNullable<Schemas['Run']>;
export type WholeRun = Required<Run>;
export type RunList = { runs: Run[]; next: string | null };
export type RunTask = WholeRun['tasks'][number];
