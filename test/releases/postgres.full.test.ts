import { afterAll, beforeAll, test } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { expectWhole, fileOf, RELEASES } from './released-store.ts';

let postgres = null;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close());

test.each(RELEASES)('the shared database of %s opens whole', async (release) => {
  const url = await postgres.createDatabase();
  await postgres.query(fileOf(release, 'postgres.sql'), url);
  await expectWhole(release, makeWorkspace(), { PATCHBAY_DATABASE_URL: url });
});
