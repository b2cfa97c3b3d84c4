import { afterAll, beforeAll } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { approverTests } from './every-approver.ts';
import { sharedStoreTests } from './every-store.ts';

const postgres = { server: undefined };
beforeAll(async () => {
  postgres.server = await startPostgres();
});
afterAll(() => postgres.server.close());

const makeEnv = async () => ({
  PATCHBAY_DATABASE_URL: await postgres.server.createDatabase(),
  PATCHBAY_SECRET: 'a-secret-that-both-replicas-share',
});

sharedStoreTests(makeEnv);
approverTests(makeEnv);
