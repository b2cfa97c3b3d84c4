import { request } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { startGitea } from '../support/gitea.ts';
import { serveWorkspace } from '../support/serve.ts';
import { startSmtp } from '../support/smtp.ts';
import { endedRuns, eventOf, runsOf, SECRET } from './support.ts';

const FILE = `
connections: { mail: { smtp: "\${{ env.SMTP_URL }}" } }
tools:
  on_push:
    steps:
      - email:
          connection: mail
          to: team@example.com
          subject: Pushed to \${{ args.repository }}
          text: \${{ args.message }}
triggers:
  pushed:
    webhook:
      hmac: { secret: "\${{ env.HOOK_SECRET }}", header: X-Hub-Signature-256 }
      id: X-GitHub-Delivery
    tool: on_push
    args:
      repository: \${{ event.body.repository.name }}
      message: \${{ event.body.head_commit.message }}
`;

test("a real Gitea's push sends one mail, also when it is delivered again", async () => {
  const [gitea, smtp] = await Promise.all([startGitea(), startSmtp()]);
  onTestFinished(() => gitea.close());
  const env = { HOOK_SECRET: SECRET, SMTP_URL: smtp.url };
  const { url, runtime } = await serveWorkspace({ 'servers/git.yaml': FILE }, { env });
  const { api, name, password } = gitea.admin;
  await api('POST', '/user/repos', { name: 'site' });
  const config = {
    url: `${url.replace('localhost', '127.0.0.1')}/s/git/hooks/pushed`,
    content_type: 'json',
    secret: SECRET,
  };
  const hook = await api('POST', `/repos/${name}/site/hooks`, {
    type: 'gitea',
    active: true,
    events: ['push'],
    config,
  });
  const push = (file, message) => api('POST', `/repos/${name}/site/contents/${file}`, { content: btoa('a'), message });
  await push('a.txt', '第一次提交');
  const [run] = await endedRuns(runtime, 'git/pushed', 1);
  expect([run.status, eventOf(run).headers['x-gitea-event']]).toEqual(['ok', 'push']);
  expect(Object.keys(eventOf(run).headers).filter((header) => header.includes('signature'))).toEqual([]);
  expect(smtp.mails).toMatchObject([{ subject: 'Pushed to site', text: expect.stringContaining('第一次提交') }]);

  // Gitea redelivers only from its pages, and gives the delivery a new id.
  const pages = await request.newContext({ baseURL: gitea.url });
  onTestFinished(() => pages.dispose());
  await pages.post('/user/login', { form: { user_name: name, password } });
  const settings = `/${name}/site/settings/hooks/${hook.id}`;
  const history = async () => (await pages.get(settings)).text();
  const [, _csrf] = /name="_csrf" value="([^"]+)"/.exec(await history());
  const replay = await pages.post(`${settings}/replay/${eventOf(run).headers['x-github-delivery']}`, {
    form: { _csrf },
  });
  expect(replay.status()).toBe(200);
  await expect.poll(history, { timeout: 20_000 }).toContain('duplicate');
  expect([(await runsOf(runtime, 'git/pushed')).length, smtp.mails.length]).toEqual([1, 1]);

  await push('b.txt', 'Second');
  await endedRuns(runtime, 'git/pushed', 2);
  expect(smtp.mails).toHaveLength(2);
}, 90_000);
