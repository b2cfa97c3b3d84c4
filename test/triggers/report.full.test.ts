import { expect, onTestFinished, test } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { bearer, post, serveWorkspace } from '../support/serve.ts';
import { startSmtp } from '../support/smtp.ts';
import { endedRuns } from './support.ts';

test('the report template mails the tables of a real database', async () => {
  const [postgres, smtp] = await Promise.all([startPostgres(), startSmtp()]);
  onTestFinished(() => postgres.close());
  await postgres.query('create table orders (id int)');
  const env = { DATABASE_URL: postgres.url, SMTP_URL: smtp.url, MAIL_FROM: 'Reports <reports@example.com>' };
  const { url, key, runtime } = await serveWorkspace({}, { env });
  await post(`${url}/api/servers`, { id: 'report', name: 'Report', from: { template: 'report' } }, bearer(key));
  await post(`${url}/api/triggers/report/morning/run`, {}, bearer(key));
  expect(await endedRuns(runtime, 'report/morning', 1)).toMatchObject([{ status: 'ok' }]);
  expect(smtp.mails).toMatchObject([{ subject: 'Daily report', text: expect.stringContaining('orders: 0') }]);
});
