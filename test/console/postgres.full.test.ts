import { onTestFinished, test } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { checkActivity } from './stored-runs.ts';

test('activity and callers read the same from PostgreSQL', { timeout: 90_000 }, async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  await checkActivity({ PATCHBAY_DATABASE_URL: postgres.url, PATCHBAY_SECRET: crypto.randomUUID() });
});
