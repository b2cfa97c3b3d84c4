import { ACCESS } from './sentences/access.ts';
import { IMPORTS } from './sentences/imports.ts';
import { RUNS } from './sentences/runs.ts';
import { SERVERS } from './sentences/servers.ts';

/**
 * The sentences of Patchbay's errors and notes that a person meets in the console, one to a key. `{1}` and `{2}` stand
 * for names and other details, which are carried over. The first key that fits is used.
 */
export const SENTENCES: Record<string, string> = { ...ACCESS, ...RUNS, ...SERVERS, ...IMPORTS };
