import { expect, onTestFinished, test } from 'vitest';
import { startNginx } from '../production/nginx.ts';
import { expectAccessible, openPage } from '../support/browser.ts';
import { freePort } from '../support/database-server.ts';
import { startGitea } from '../support/gitea.ts';
import { startPostgres } from '../support/postgres.ts';
import { connect, runCli, startServe } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { keyHolder } from './own-api.ts';

const PATIENT = { timeout: 30_000, interval: 100 };

const FILE = `
name: Git
connections:
  git:
    http: \${{ env.GITEA }}/api/v1
    auth:
      personal:
        authorizationUrl: /login/oauth/authorize
        tokenUrl: /login/oauth/access_token
        clientId: \${{ env.CLIENT_ID }}
        clientSecret: \${{ env.CLIENT_SECRET }}
tools:
  file_issue:
    steps:
      - id: issue
        http: { connection: git, method: POST, path: /repos/owner/shared/issues, json: { title: It is broken } }
    result: \${{ steps.issue.body.user.login }}
  read_notes:
    input: { type: object, properties: { owner: { type: string } } }
    steps:
      - id: repository
        http: { connection: git, path: "/repos/\${{ args.owner }}/notes" }
        cache: { for: 1h, shared: true }
    result: \${{ steps.repository.body.description }}
`;

/** Gitea with two people who each have a private repository, and two replicas on PostgreSQL behind nginx. */
async function startCompany() {
  const [gitea, postgres] = await Promise.all([startGitea(), startPostgres()]);
  onTestFinished(() => Promise.all([gitea.close(), postgres.close()]));
  const [ann, bob] = [await gitea.createUser('ann'), await gitea.createUser('bob')];
  await gitea.admin.api('POST', '/user/repos', { name: 'shared' });
  for (const one of [ann, bob])
    await one.api('POST', '/user/repos', { name: 'notes', private: true, description: `Notes of ${one.name}` });
  const ports = [await freePort(), await freePort()];
  const env = { PATCHBAY_DATABASE_URL: postgres.url, PATCHBAY_SECRET: 'the-first-secret' };
  const url = await startNginx(ports);
  const app = await gitea.admin.api('POST', '/user/applications/oauth2', {
    name: 'Patchbay',
    redirect_uris: [`${url}/api/connect/callback`],
    confidential_client: true,
  });
  const dir = makeWorkspace({
    'servers/git.yaml': FILE,
    '.env': `GITEA=${gitea.url}\nCLIENT_ID=${app.client_id}\nCLIENT_SECRET=${app.client_secret}\n`,
  });
  const cli = (args, more = {}) => runCli([...args, '--dir', dir], { env: { ...env, ...more } });
  expect((await cli(['push'])).stderr).toBe('');
  const replicas = [];
  const restart = async (at, more = {}) => {
    await replicas[at]?.stop();
    const options = {
      env: { ...env, PATCHBAY_PUBLIC_URL: url, ...more },
      port: ports[at],
      args: ['--shutdown-delay', '0'],
    };
    replicas[at] = await startServe(makeWorkspace(), options);
    const status = async () => (await fetch(`${replicas[at].url}/s/git/mcp`)).status;
    await expect.poll(status, PATIENT).toBe(401);
  };
  await Promise.all([restart(0), restart(1)]);
  const keyOf = async (name) => (await cli(['keys', 'create', name])).stdout.trim();
  const keys = { ann: await keyOf('ann'), bob: await keyOf('bob') };
  return { gitea, ann, bob, url, cli, restart, replicas, keys };
}

const textOf = async (client, name, args = {}) =>
  (await client.callTool({ name, arguments: args }, { timeout: 120_000 })).content[0].text;

test('two people act as themselves at Gitea on two replicas, before and after the secret is rotated', async () => {
  const { gitea, ann, bob, url, cli, restart, replicas, keys } = await startCompany();
  const page = await openPage();
  const client = await connect(`${url}/s/git/mcp`, { key: keys.ann, capabilities: { elicitation: { url: {} } } });
  async function signInAt(link) {
    await page.goto(link);
    await page.getByLabel('Your Patchbay key').fill(keys.bob);
    await page.getByRole('button', { name: 'Continue' }).click();
    await page.getByText('This link is for another caller.').waitFor();
    await page.getByLabel('Your Patchbay key').fill(keys.ann);
    await page.getByRole('button', { name: 'Continue' }).click();
    await page.getByText('Calls made by ann').waitFor();
    await expectAccessible(page);
    await page.getByRole('button', { name: /^Sign in at/ }).click();
    await page.locator('#user_name').fill(ann.name);
    await page.locator('#password').fill(ann.password);
    await page.getByRole('button', { name: 'Sign In' }).click();
    await page.getByRole('button', { name: 'Authorize Application' }).click();
    await page.getByText('You can close this page').waitFor();
  }
  const opened = new Promise((resolve) =>
    client.setRequestHandler('elicitation/create', ({ params }) => {
      resolve(signInAt(params.url));
      return { action: 'accept' };
    }),
  );
  expect((await Promise.all([textOf(client, 'file_issue'), opened]))[0]).toBe('ann');

  const old = await connect(`${url}/s/git/mcp`, { key: keys.bob, era: 'old' });
  const oldCall = async (name) => (await old.callTool({ name, arguments: {} })).content[0].text;
  expect(await oldCall('file_issue')).toContain(`${url}/connect/`);
  const bobsKey = keyHolder(url, keys.bob, 'bob', 'git');
  await bobsKey.paste(await bob.createToken('patchbay'), 'git');
  expect(await oldCall('file_issue')).toBe('bob');
  const issues = await gitea.admin.api('GET', '/repos/owner/shared/issues');
  expect(issues.map(({ user }) => user.login).sort()).toEqual(['ann', 'bob']);

  async function expectOwnNotesOnly() {
    for (const replica of replicas) {
      for (const [name, other] of [
        ['ann', 'bob'],
        ['bob', 'ann'],
      ]) {
        const own = await connect(`${replica.url}/s/git/mcp`, { key: keys[name] });
        for (const _ of [1, 2]) expect(await textOf(own, 'read_notes', { owner: name })).toBe(`Notes of ${name}`);
        expect(await textOf(own, 'read_notes', { owner: other })).toContain('404');
      }
    }
  }
  await expectOwnNotesOnly();
  expect((await cli(['runs', 'export'])).stdout.match(/"cached":true/g)).toHaveLength(4);

  const both = { PATCHBAY_SECRET: 'the-second-secret', PATCHBAY_PREVIOUS_SECRET: 'the-first-secret' };
  await restart(0, both);
  // What the replica with both secrets stores, the other one can still read.
  await keyHolder(replicas[0].url, keys.bob, 'bob', 'git').paste(await bob.createToken('second'), 'git');
  await bob.revokeToken('patchbay');
  await expect.poll(async () => (await bobsKey.call('file_issue', {}, replicas[1].url)).text, PATIENT).toBe('bob');
  await restart(1, both);
  expect(await cli(['secret', 'rotate'], both)).toMatchObject({ code: 0, stderr: '' });
  await bobsKey.paste(await bob.createToken('third'), 'git');
  expect((await cli(['keys', 'list'])).stderr).toContain('PATCHBAY_SECRET differs');
  await Promise.all([0, 1].map((at) => restart(at, { PATCHBAY_SECRET: 'the-second-secret' })));
  await expectOwnNotesOnly();

  await bob.revokeToken('third');
  expect((await bobsKey.call('file_issue', {}, replicas[0].url)).text).toContain('no longer accepts');
}, 240_000);
