// The API's documents about rules.

import type { Schemas } from '../../api/documents.js';

export type Rules = Schemas['Rules'] & { version: number };
export type Limit = NonNullable<Rules['limits']>[number];
export type InstanceRule = NonNullable<Rules['instances']>[number];
