import { afterAll, beforeAll, test } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { everyUpgrade } from './every-upgrade.ts';
import { expectWhole, fileOf, RELEASES } from './released-store.ts';

let postgres = null;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close());

async function load(release) {
  const url = await postgres.createDatabase();
  await postgres.query(fileOf(release, 'postgres.sql'), url);
  const query = (text) => postgres.query(text, `${url}?options=-csearch_path%3Dpatchbay`);
  return { dir: makeWorkspace(), env: { PATCHBAY_DATABASE_URL: url }, query };
}

test.each(RELEASES)('the shared database of %s opens whole', async (release) => {
  const { dir, env } = await load(release);
  await expectWhole(release, 'postgres', dir, env);
});

everyUpgrade('postgres', load);
