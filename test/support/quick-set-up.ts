import { inject } from 'vitest';
import { PASSWORD_COST } from '../../src/access/passwords.ts';

process.env.TMPDIR = inject('memoryFolder');
// At the real cost each account and sign-in takes a fifth of a second. Child processes and the full tests still pay it.
Object.assign(PASSWORD_COST, { N: 2 ** 10, p: 1 });
