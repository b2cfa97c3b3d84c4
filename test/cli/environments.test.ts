import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { CLI, post, runCli, startServe, toolCall } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { makeWorkspace, writeFiles } from '../support/workspace.ts';

const API = `access: public
connections:
  api:
    http: \${{ env.API_URL }}
tools:
  where:
    description: Says which API answers.
    steps: [{ id: reply, http: { connection: api, path: / } }]
    result: \${{ steps.reply.body }}
`;

const apiSaying = async (word) => (await startUpstream((_request, response) => void response.end(word))).url;

test('--env takes the place of .env, and a server follows that file wherever it is', async () => {
  const cwd = makeWorkspace({ 'servers/a.yaml': API, '.env': `API_URL=${await apiSaying('laptop')}`, '.env.bare': '' });
  const staging = join(makeWorkspace(), 'staging.env');
  writeFileSync(staging, `API_URL=${await apiSaying('staging')}`);
  expect((await runCli(['call', 'a/where', '--env', staging], { cwd })).stdout).toBe('staging\n');
  expect((await runCli(['call', 'a/where', '--env', '.env.bare'], { cwd })).stderr).toMatch(
    /API_URL is not set.* to \.env\.bare,/,
  );
  expect((await runCli(['call', 'a/where', '--env', '.env.typo'], { cwd })).stderr).toContain('There is no file');
  expect((await runCli(['config', 'a', '--client', 'cline', '--stdio', '--env', staging], { cwd })).stdout).toContain(
    staging,
  );

  const { url } = await startServe(cwd, { args: ['--env', staging] });
  const answer = async () => (await post(`${url}/s/a/mcp`, toolCall('where'))).body.result.content[0].text;
  expect(await answer()).toBe('staging');
  await new Promise((resolve) => setTimeout(resolve, 1000));
  writeFileSync(staging, `API_URL=${await apiSaying('moved')}`);
  await vi.waitFor(async () => expect(await answer()).toBe('moved'), 10_000);
});

test('a folder with only a file of variables that names a shared database needs no workspace', async () => {
  const variables = 'PATCHBAY_DATABASE_URL=postgres://localhost/patchbay';
  const dir = makeWorkspace({ 'named/.env.staging': variables, 'default/.env': variables, 'none/.env': 'A=1' });
  const serve = async (folder, ...args) => (await runCli(['serve', ...args], { cwd: join(dir, folder) })).stderr;
  // The secret is the next thing that a replica needs.
  expect(await serve('named', '--env', '.env.staging')).toContain('PATCHBAY_SECRET is not set');
  expect(await serve('default', '--create')).toContain('PATCHBAY_SECRET is not set');
  expect(readdirSync(join(dir, 'default'))).toEqual(['.env']);
  expect(await serve('none')).toContain('is not a workspace');
});

test('an import names its variables in .env.example, and git takes no file of secrets', async () => {
  const config = { mcpServers: { git: { command: 'git-server', env: { GIT_TOKEN: 'ghp_0123456789abcdefghij' } } } };
  const cwd = makeWorkspace({
    'client.json': JSON.stringify(config),
    'staging.env': '',
    '.env.example': '# Ours\nOTHER=\n',
  });
  expect((await runCli(['import', 'mcp', 'client.json', '--env', 'staging.env'], { cwd })).code).toBe(0);
  const [, name] = /^(\w+)=ghp_/m.exec(readFileSync(join(cwd, 'staging.env'), 'utf8'));
  expect(readFileSync(join(cwd, '.env.example'), 'utf8')).toBe(`# Ours\nOTHER=\n${name}=\n`);
  writeFileSync(join(cwd, '.env.production'), '');
  const tracked = execFileSync('sh', ['-c', 'git init -q && git add -A && git ls-files'], { cwd, encoding: 'utf8' });
  expect(tracked.split('\n').filter((file) => file.includes('env'))).toEqual(['.env.example']);
});

test('without .env, check --strict takes the variables of .env.example as set, and no others', async () => {
  const cwd = makeWorkspace({ 'servers/a.yaml': API, '.env.example': 'API_URL=\n', '.env': '' });
  expect((await runCli(['check', '--strict'], { cwd })).stderr).toContain('API_URL is not set');
  rmSync(join(cwd, '.env'));
  expect(await runCli(['check', '--strict'], { cwd })).toMatchObject({ code: 0, stderr: '' });
  writeFileSync(join(cwd, '.env.example'), 'API_ADDRESS=\n');
  expect((await runCli(['check', '--strict'], { cwd })).code).toBe(1);
});

test('call and tests hold a named caller to the access rules', async () => {
  const testOf = (caller, ending) => `tool: hr/pay\ncaller: ${caller}\nexpect: ${ending}\n`;
  const cwd = makeWorkspace({
    'servers/hr.yaml': 'tools:\n  pay:\n    allow: { groups: [hr] }\n    result: ${{ caller.groups.join() }}\n',
    'tests/a.yaml': testOf('{ groups: [hr] }', '{ allowed: true }'),
    'tests/b.yaml': testOf('{ groups: [sales] }', '{ allowed: false }'),
    'tests/c.yaml': testOf('{ role: anonymous }', '{ allowed: false }'),
    'tests/d.yaml': testOf('{ groups: [hr], role: viewer }', '{ result: hr }'),
    'tests/e.yaml': testOf('{ groups: [sales] }', '{ allowed: true }'),
    'tests/f.yaml': testOf('{ groups: [hr] }', '{ allowed: false }'),
    'tests/g.yaml': testOf('{ groups: [sales], role: caller }', '{ result: sales }'),
  });
  const { results } = JSON.parse((await runCli(['test', '--json'], { cwd })).stdout);
  expect(results.map(({ status }) => status).join()).toBe('passed,passed,passed,passed,failed,failed,failed');
  expect(results[5].failures).toEqual(['tests/f.yaml:3:1: The access rules let this caller use hr/pay.']);
  expect((await runCli(['call', 'hr/pay', '--group', 'hr', '--group', 'it'], { cwd })).stdout).toBe('hr,it\n');
  expect((await runCli(['call', 'hr/pay', '--group', 'sales'], { cwd })).stderr).toContain('Unknown tool');
});

test('under --env, messages name that file, and an import prints commands that work as they are', async () => {
  const document = {
    openapi: '3.0.3',
    info: { title: 'Desk', version: '1' },
    servers: [{ url: await apiSaying('open') }],
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    paths: { '/tickets': { get: { operationId: 'listTickets', responses: { 200: { description: 'Done' } } } } },
  };
  const cwd = makeWorkspace({ 'desk.json': JSON.stringify(document), 'staging.vars': '' });
  const place = ['--dir', 'my tools', '--env', 'staging.vars'];
  const { stdout } = await runCli(['import', 'openapi', 'desk.json', '--id', 'desk', ...place], { cwd });
  expect(stdout).toContain('Set DESK_TOKEN in staging.vars');
  expect(stdout).not.toContain('.env');
  const commands = stdout.match(/^ {2}patchbay (tools|config).*/gm).join('\n');
  const script = `set -e; patchbay() { '${process.execPath}' '${CLI}' "$@"; }\n${commands}`;
  const printed = execFileSync('sh', ['-c', script], { cwd, encoding: 'utf8', stdio: 'pipe' });
  expect(printed).toMatch(/listTickets.*Bearer pb_/s);
});

test('check --live reports an unset variable once, as an error', async () => {
  const cwd = makeWorkspace({ 'servers/a.yaml': 'connections:\n  db:\n    postgres: ${{ env.DB_URL }}\n' });
  const { code, stderr } = await runCli(['check', '--live'], { cwd });
  expect([code, stderr.trim().split('\n')]).toEqual([1, [expect.stringMatching(/error: DB_URL is not set/)]]);
});

test('an accepted change passes --strict, but no further edit and no other warning does', async () => {
  const allowing = (groups, description = 'Pays.') =>
    `tools:\n  pay: { description: "${description}", allow: { groups: [${groups}] }, result: paid }\n`;
  const cwd = makeWorkspace({ 'servers/a.yaml': allowing('hr'), 'servers/b.yaml': allowing('hr') });
  execFileSync('sh', ['-c', 'git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a'], { cwd });
  const check = (...more) => runCli(['check', '--strict', '--against', 'HEAD', ...more], { cwd });
  rmSync(join(cwd, 'servers/b.yaml'));
  writeFiles(cwd, { 'servers/a.yaml': allowing('hr, it') });
  expect(await check()).toMatchObject({ code: 1, stdout: expect.stringContaining('--accept') });
  await check('--accept');
  expect(await check()).toMatchObject({ code: 0, stdout: expect.stringMatching(/Accepted.*"b" is gone/) });

  writeFiles(cwd, { 'servers/a.yaml': allowing('hr, it, sales', '') });
  const { problems, accepted } = JSON.parse((await check('--json')).stdout);
  expect([problems.filter(({ isChange }) => isChange).length, accepted.length]).toEqual([1, 1]);
  expect(await check('--accept')).toMatchObject({ code: 1, stderr: expect.stringContaining('description') });
});
