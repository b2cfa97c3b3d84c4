import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'gpt-tokenizer';
import { expect, onTestFinished, test } from 'vitest';
import { startGitea } from '../support/gitea.ts';
import { connect, runCli, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';

const FILE_ISSUES = `const { name: repo } = await tools.createCurrentUserRepo({ name: 'tracker' });
for (let n = 1; n <= 60; n++) await tools.issueCreateIssue({ owner: 'owner', repo, title: 'Issue ' + n, closed: n <= 5 });`;
const COUNT = `const counts = {};
for (let page = 1; ; page++) {
  const reply = await tools.issueListIssues({ owner: 'owner', repo: 'tracker', state: 'open', page });
  for (const { user } of reply.items ?? reply) counts[user.login] = (counts[user.login] ?? 0) + 1;
  if (!reply.more) return counts;
}`;

test('on a real Gitea, from the tool list to the open issues by author takes under 3,000 tokens', async () => {
  const gitea = await startGitea();
  onTestFinished(() => gitea.close());
  const dir = makeWorkspace();
  const imported = await runCli(['import', 'openapi', `${gitea.url}/swagger.v1.json`, '--id', 'git', '--dir', dir]);
  expect(imported.code, imported.stderr).toBe(0);
  const [file, envFile] = [join(dir, 'servers/git.yaml'), join(dir, '.env')];
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replace(
      'discovery: search',
      'discovery: code\ntoolRules: { DELETE *: { confirm: true } }',
    ),
  );
  writeFileSync(envFile, readFileSync(envFile, 'utf8').replace(/^(\w+)=(""|'')?$/gm, `$1=${gitea.admin.token}`));
  const { url, key } = await serveWorkspace(dir);
  const client = await connect(`${url}/s/git/mcp`, { key });

  const context = [client.getInstructions() ?? '', JSON.stringify((await client.listTools()).tools)];
  const call = async (name, args) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    context.push(JSON.stringify({ name, arguments: args }), ...content.map(({ text }) => text));
    expect(isError, content[0].text).toBeFalsy();
    return content[0].text;
  };
  const first = async (query) => /^tools\.(\w+)/m.exec(await call('search_tools', { query }))?.[1];
  expect(await first('create repository')).toBe('createCurrentUserRepo');
  expect(await first('create issue')).toBe('issueCreateIssue');
  await call('run_script', { code: FILE_ISSUES });
  const ana = await gitea.createUser('ana');
  for (let n = 61; n <= 65; n++) await ana.api('POST', '/repos/owner/tracker/issues', { title: `Issue ${n}` });
  expect(await first('list issues')).toBe('issueListIssues');
  expect(context.at(-1)).toMatch(/type Issue = .*user:User.*\ntype User = .*login:string/s);
  expect(JSON.parse(await call('run_script', { code: COUNT }))).toEqual({ owner: 55, ana: 5 });
  expect(encode(context.join('\n')).length).toBeLessThan(3000);

  expect(await first('close an issue')).toBe('issueEditIssue');
  expect(context.at(-1)).toContain('[index from issueListIssues]');
  expect(await call('search_tools', { query: 'issueClearLabels' })).toContain('[asks first]');
  expect(await first('who am I')).toBe('userGetCurrent');
}, 120_000);
