import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startPostgres } from '../support/postgres.ts';
import { bearer, post, serveWorkspace } from '../support/serve.ts';
import { startSmtp } from '../support/smtp.ts';
import { makeWorkspace, openTool } from '../support/workspace.ts';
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

test('mail is encrypted with STARTTLS or from the first byte, and never falls back to the clear', async () => {
  const dir = makeWorkspace();
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test';
  execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], {
    cwd: dir,
    stdio: 'ignore',
  });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(dir, name), 'utf8'));
  async function send(scheme, options) {
    const smtp = await startSmtp({ key, cert, ...options });
    const call = await openTool('steps: [email: { connection: mail, to: a@example.com, subject: a, text: b }]', {
      top: `connections: { mail: { smtp: "${smtp.url.replace('smtp', scheme)}", ca: ca.pem } }`,
      files: { 'ca.pem': cert },
    });
    return [(await call()).error?.message, smtp.mails.map(({ secure }) => secure)];
  }
  expect(await send('smtp', {})).toEqual([undefined, [true]]);
  expect(await send('smtps', { secure: true })).toEqual([undefined, [true]]);
  expect(await send('smtp', { disabledCommands: ['STARTTLS'] })).toEqual([
    expect.stringMatching(/no trusted encryption/),
    [],
  ]);
});
