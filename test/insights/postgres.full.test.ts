import { afterAll, beforeAll } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { insightTests } from './every-store.ts';

const postgres = { server: undefined };
beforeAll(async () => {
  postgres.server = await startPostgres();
});
afterAll(() => postgres.server.close());

insightTests(async () => ({
  PATCHBAY_DATABASE_URL: await postgres.server.createDatabase(),
  PATCHBAY_SECRET: 'a-secret-that-the-command-shares',
}));
