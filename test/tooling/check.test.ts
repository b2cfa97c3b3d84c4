import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { checkWorkspace } from '../../src/authoring/review/check-workspace.ts';
import { reviewDraft } from '../../src/authoring/review/review-draft.ts';
import { schemaChanges } from '../../src/authoring/review/schema-changes.ts';
import { snapshotOf } from '../../src/authoring/review/scratch-runtime.ts';
import { FolderWorkspace } from '../../src/runtime/workspace/folder-workspace.ts';
import { writeStarter } from '../../src/runtime/workspace/write-starter.ts';
import { formatProblem } from '../../src/workflow/definition/problems.ts';
import { runCli } from '../support/serve.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const tool = (more = {}) => ({ description: 'Finds orders.', result: 'ok', ...more });
const shop = (find = {}, top = {}) => stringify({ ...top, tools: { find: tool(find), ...top.tools } });

async function check(files, earlier = {}) {
  const snapshot = await snapshotOf(new FolderWorkspace(makeWorkspace(files), {}));
  const report = await checkWorkspace(snapshot, new Map(Object.entries(earlier)));
  return { ...report, lines: report.problems.map(formatProblem) };
}

describe('the command', () => {
  test('compares with the live version, and leaves it live', async () => {
    const { dir, runtime } = await openWorkspace({ 'servers/shop.yaml': shop() });
    writeFiles(dir, { 'servers/shop.yaml': shop().replace('find:', 'search:') });
    const [plain, strict] = [await runCli(['check', '--dir', dir]), await runCli(['check', '--strict', '--dir', dir])];
    expect([plain.code, strict.code]).toEqual([0, 1]);
    expect(strict.stderr).toMatch(/^servers\/shop.yaml:2:3: warning: Breaks callers: .*"find".*renamed to "search"/);
    expect(plain.stdout).toMatch(
      /TOKENS \(ESTIMATE\)\nshop +1 +about \d+\n\nChecked 1 server file: 0 errors, 1 warning/,
    );
    expect(await runtime.store.versions.list('shop')).toHaveLength(1);
  });

  test('fails on an error, stores nothing and starts no service', async () => {
    const service = { command: process.execPath, args: ['-e', 'fs.writeFileSync("started", "")'] };
    const dir = makeWorkspace({ 'servers/bad.yaml': 'tols: {}', 'servers/hosted.yaml': stringify({ service }) });
    const { code, stdout } = await runCli(['check', '--json'], { cwd: dir });
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({
      problems: [{ file: 'servers/bad.yaml', line: 1, severity: 'error', remedy: 'Did you mean "tools"?' }],
      servers: [{ id: 'hosted', partial: true }],
    });
    expect(['started', '.patchbay'].filter((name) => existsSync(join(dir, name)))).toEqual([]);
  });

  test('compares with a git commit', async () => {
    const dir = makeWorkspace({ 'ws/servers/shop.yaml': shop({}, { access: 'public' }) });
    const git = (...args) => execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@b', ...args], { cwd: dir });
    for (const command of ['init -q', 'add .', 'commit -qm first']) git(...command.split(' '));
    writeFiles(dir, { 'ws/servers/shop.yaml': shop() });
    const against = (commit) => runCli(['check', '--against', commit, '--dir', join(dir, 'ws')]);
    expect((await against('HEAD')).stderr).toContain('was public, and now needs a key');
    expect(await against('nope')).toMatchObject({ code: 1, stderr: expect.stringContaining('git cannot read "nope"') });
  });
});

test('the starter has no warning but for its unset variables', async () => {
  const dir = makeWorkspace();
  writeStarter(dir);
  const { problems } = await checkWorkspace(await snapshotOf(new FolderWorkspace(dir, {})), new Map());
  expect(problems.map(formatProblem).filter((line) => !line.includes('is not set'))).toEqual([]);
});

test.each([
  ['query: shop/fnd', /^patchbay.yaml:1:1: error: .*no such tool. Did you mean "find"/],
  ['query: shoe/find', /^patchbay.yaml:1:1: error: .*has no file. Did you mean "shop"/],
  ['query: shop/find', /^patchbay.yaml:1:1: error: shop\/find requires "email"/],
  ['\nlimts: {}', /^patchbay.yaml:2:1: error: Unknown key "limts"/],
  ['\nallowedHosts: ["${{ env.HOST_NAME }}"]', /^patchbay.yaml:2:16: warning: HOST_NAME is not set/],
  ['\nlimits:\n  call: ${{ env.CALL ?? "soon" }}', /^patchbay.yaml:3:3: error: "call" is not valid/],
])('patchbay.yaml: %j is reported, beside the faults of other files', async (settings, message) => {
  const { lines } = await check({
    'patchbay.yaml': settings,
    'servers/shop.yaml': shop({ input: object({ email: {} }, { required: ['email'] }) }),
    'servers/web.yaml': 'connections:\n  api:\n    http: ${{ env.API_URL }}',
  });
  expect(lines).toEqual([expect.stringMatching(message), expect.stringMatching(/web.yaml:3:5: .*API_URL is not set/)]);
});

describe('what a model would trip on', () => {
  const many = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`tool_${index}`, tool()]));

  test.each([
    [shop({ description: undefined }), /:2:3: warning: The tool "find" has no description/],
    [shop({ input: object({ q: { type: 'string' } }) }), /:8:9: .*"q" of "find" has no description/],
    [
      shop({ input: object({ rows: { type: 'array', items: object({ ids: { type: 'array' } }) } }) }),
      /:13:.*no "items"/,
    ],
    [shop({ input: object({}, { anyOf: [{}] }) }), /refuse "anyOf" at the top/],
    [shop({ input: object({ 'ids[]': {} }) }), /refuse an argument named "ids\[\]"/],
    [shop({ input: object({}, { required: ['emial'] }) }), /"emial" is required but is not under "properties"/],
    [shop({ description: 'a'.repeat(1025) }), /longer than the 1024 characters/],
    [shop({}, { tools: { ['a'.repeat(60)]: tool() } }), /On \/mcp.*Shorten it to 58 characters/],
    [shop({}, { tools: many }), /lists 41 tools.*"discovery: search"/],
  ])('%#', async (source, message) => {
    expect((await check({ 'servers/shop.yaml': source })).lines).toEqual([expect.stringMatching(message)]);
  });

  test('only a server whose tools are searched for is said to be', async () => {
    const cwd = makeWorkspace({
      'servers/asking.yaml': 'tools: { sure: { steps: [{ ask: Sure? }] } }',
      'servers/slow.yaml': 'tools: { long: { task: true, result: Done. } }',
      'servers/sure.yaml': 'tools: { drop: { confirm: true, result: Done. } }',
      'servers/sought.yaml': shop({}, { tools: many, discovery: 'search' }),
    });
    const { stdout } = await runCli(['check'], { cwd });
    expect(stdout.match(/^\w+(?=.*by search)/gm)).toEqual(['sought']);
  });

  test('with search, a server costs three tools', async () => {
    const { servers, lines } = await check({
      'servers/listed.yaml': stringify({ tools: many }),
      'servers/sought.yaml': shop({}, { tools: many, discovery: 'search' }),
    });
    expect([lines, servers.map(({ listed }) => listed)]).toEqual([[], [40, 3]]);
    expect(servers[1].tokens).toBeLessThan(servers[0].tokens / 3);
  });
});

describe('changes that break callers', () => {
  const status = (...choices) => ({ input: object({ status: { enum: choices } }) });

  test.each([
    [shop({}, { tools: { old: tool() } }), shop(), /:1:1: .*the tool "old" is gone/],
    [shop(status('a', 'b')), shop(status('a')), /:9:11: .*argument "status" of "find" no longer takes "b"/],
    [shop({ output: object({}) }), shop(), /"find" no longer promises an output/],
    [shop(), shop({}, { disabled: true }), /the server is disabled/],
    [shop(), shop({}, { allow: { groups: ['staff'] } }), /:1:1: .*admits fewer callers/],
    [shop({ allow: { keys: ['a', 'b'] } }), shop({ allow: { keys: ['a'] } }), /:5:5: .*admits fewer callers/],
    [shop({}, { prompts: { hi: { result: 'Hi' } } }), shop(), /the prompt "hi" is gone/],
    [shop({}, { service: { command: 'x' } }), shop(), /hosted service's tools are gone/],
  ])('%#', async (before, after, message) => {
    const { lines } = await check({ 'servers/shop.yaml': after }, { shop: before });
    expect(lines).toEqual([expect.stringMatching(message)]);
  });

  test('reach the servers that include a tool, and a file that is gone', async () => {
    const desk = 'include: [shop/*]';
    const earlier = { shop: shop({}, { tools: { old: tool() } }), desk, gone: shop() };
    const { problems } = await check({ 'servers/shop.yaml': shop(), 'servers/desk.yaml': desk }, earlier);
    expect(problems.map(({ file }) => file)).toEqual(['servers/desk.yaml', 'servers/shop.yaml', 'servers/gone.yaml']);
  });

  test('do not include offering more', async () => {
    const before = shop({ ...status('a'), allow: { users: ['a@b.example'] } });
    const after = shop({ ...status('a', 'b'), allow: { users: ['*@b.example'] } }, { tools: { more: tool() } });
    const { lines } = await check({ 'servers/shop.yaml': after }, { shop: before });
    expect(lines).toEqual([expect.stringContaining('Widens access')]);
  });

  test('are shown for a draft, which is not stored', async () => {
    const { runtime } = await openWorkspace({ 'servers/shop.yaml': shop(status('a', 'b')) });
    const { problems, cost } = await reviewDraft(runtime, 'shop', shop(status('a')));
    expect(problems).toMatchObject([{ path: ['tools', 'find', 'input', 'properties', 'status', 'enum'] }]);
    expect(cost).toMatchObject({ tools: 1, partial: false });
    expect(await runtime.store.versions.list('shop')).toHaveLength(1);
  });

  const [text, whole, number] = [{ type: 'string' }, { type: 'integer' }, { type: 'number' }];
  const tree = (name) => ({
    $ref: '#/properties/x/$defs/node',
    $defs: { node: object({ name, child: { $ref: '#/properties/x/$defs/node' } }) },
  });
  test.each([
    ['input', number, whole, ['x no longer takes the type number']],
    ['input', whole, number, []],
    ['input', text, { enum: ['a'] }, ['x now takes only "a"']],
    ['input', { enum: ['a'] }, text, []],
    ['input', text, { ...text, maxLength: 3, minLength: 0 }, ['x must now fit "maxLength: 3"']],
    ['input', object({ a: text }), object({ a: text }, { required: ['a'] }), ['x.a is now required']],
    ['input', object({}), object({ a: { default: 1 } }, { required: ['a'] }), []],
    ['input', object({ a: text }), object({ b: text }), ['x.a is gone']],
    ['input', { type: 'array', items: text }, { type: 'array', items: whole }, ['x[] no longer takes the type string']],
    ['input', { type: ['string', 'null'] }, { anyOf: [text, { type: 'null' }] }, []],
    ['input', { anyOf: [text, whole] }, text, ['x no longer takes the type integer']],
    ['input', tree(number), tree(whole), ['x.name no longer takes the type number']],
    ['output', text, { type: ['string', 'null'] }, ['x may now be of the type null']],
    ['output', number, whole, []],
    ['output', object({ a: text }, { required: ['a'] }), object({ a: text, b: text }), ['x.a may now be missing']],
    ['output', object({ a: text }), object({}), ['x.a is gone']],
  ])('%s from %j to %j', (side, before, after, expected) => {
    const changes = schemaChanges(side, object({ x: before }), object({ x: after }));
    expect(changes.map(({ field, what }) => `${field} ${what}`)).toEqual(expected);
  });
});
