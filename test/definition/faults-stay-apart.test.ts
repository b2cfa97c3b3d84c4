import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runTests } from '../../src/authoring/replay/run-tests.ts';
import { formatProblem } from '../../src/workflow/definition/problems.ts';
import { runCli } from '../support/serve.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';

const giving = (result) => `tools:\n  t:\n    description: A tool.\n    result: ${result}\n`;
const levels = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join('');
const doubling = (first, next) =>
  `\n      a0: &a0 ${first}${levels(40, (at) => `\n      a${at + 1}: &a${at + 1} ${next(`*a${at}`)}`)}`;

const FAULTS = {
  circle: [giving('&a [*a]'), /:4:17: error: \*a is inside &a/],
  'merged-circle': [giving('&a { <<: *a }'), /:4:22: error: \*a is inside &a/],
  bomb: [giving(doubling('x', (alias) => `[${alias}, ${alias}]`)), /:2\d:\d+: error: The aliases up to here/],
  'empty-bomb': [giving(doubling('[]', (alias) => `[${alias}, ${alias}]`)), /error: The aliases up to here/],
  'merge-bomb': [giving(doubling('{}', (alias) => `{ <<: [${alias}, ${alias}] }`)), /error: The aliases up to here/],
  'text-bomb': [giving(`[&a ${'x'.repeat(100_000)}${', *a'.repeat(400)}]`), /:4:\d+: error: The aliases/],
  deep: [giving('['.repeat(300) + ']'.repeat(300)), /:4:\d+: error: This nests more than 200/],
  deeper: [giving('['.repeat(20_000) + ']'.repeat(20_000)), /:4:\d+: error: This nests more than 200/],
  'deep-list': [giving(`\n      ${'- '.repeat(20_000)}x\nname: A`), /:[56]:\d+: error: This nests more than 200/],
  'deep-aliases': [giving(doubling('x', (alias) => `[[[[[[${alias}]]]]]]`)), /error: This nests more than 200/],
  'long-path': [giving(`\${{ args${'.a'.repeat(50_000)} + 1 }}`), /:[24]:\d+: error: /],
  'bad-merge': [giving('{ <<: 5 }'), /error: .*Merge sources must be maps/],
  'bad-reference': ['tools:\n  t:\n    input: { type: object, properties: 5 }\n    result: 1\n', /:3:\d+: error: /],
};
const files = Object.fromEntries(Object.entries(FAULTS).map(([id, [source]]) => [`servers/${id}.yaml`, source]));

function addUnreadable(dir, folder) {
  writeFiles(dir, { [`${folder}/huge.yaml`]: '' });
  truncateSync(join(dir, folder, 'huge.yaml'), 3 * 2 ** 30);
  symlinkSync('loop.yaml', join(dir, folder, 'loop.yaml'));
}

test('each faulty file gets a located error, while the others reload and start', async () => {
  const { dir, runtime, call, problems } = await openWorkspace({
    'servers/good.yaml': giving('one'),
    'servers/circle.yaml': giving('earlier'),
  });
  writeFiles(dir, { ...files, 'servers/good.yaml': giving('two') });
  addUnreadable(dir, 'servers');
  await runtime.refresh();
  const linesOf = (id) => problems().flatMap((one) => (one.file === `servers/${id}.yaml` ? formatProblem(one) : []));
  for (const [id, [, message]] of Object.entries(FAULTS))
    expect(linesOf(id), id).toEqual([expect.stringMatching(message)]);
  expect(linesOf('huge')).toEqual([expect.stringContaining('cannot be read: it is larger than 32 MiB')]);
  expect(linesOf('loop')).toEqual([expect.stringContaining('cannot be read: ELOOP')]);
  expect([(await call('good/t')).text, (await call('circle/t')).text]).toEqual(['two', 'earlier']);

  await runtime.close();
  const again = await openWorkspace(dir, { allowProblems: true });
  expect([...again.runtime.catalog.servers.keys()].sort()).toEqual(['circle', 'good']);
});

test('check reports them all, in patchbay.yaml too', async () => {
  const dir = makeWorkspace({ ...files, 'servers/good.yaml': giving('one'), 'patchbay.yaml': 'allowedHosts: &a [*a]' });
  const { code, stdout } = await runCli(['check', '--json', '--dir', dir]);
  const { problems, servers } = JSON.parse(stdout);
  expect([code, servers.map(({ id }) => id)]).toEqual([1, ['good']]);
  expect(problems.map(({ file }) => file).sort()).toEqual(['patchbay.yaml', ...Object.keys(files)].sort());
});

test('a file with more values than the heap can parse is refused unparsed', async () => {
  const dir = makeWorkspace({
    'servers/many.yaml': giving(`[${'1,'.repeat(2_000_000)}1]`),
    'servers/good.yaml': giving(1),
  });
  const { stderr, stdout } = await runCli(['check', '--dir', dir], {
    env: { NODE_OPTIONS: '--max-old-space-size=200' },
  });
  expect(stderr).toContain('servers/many.yaml:1:1: error: The file has too many keys and values');
  expect(stdout).toMatch(/^good +1/m);
});

test('a faulty test file fails alone', async () => {
  const { dir, runtime } = await openWorkspace({
    'servers/a.yaml': giving('one'),
    'tests/circle.yaml': 'tool: a/t\nexpect: { result: &a [*a] }',
    'tests/folder.yaml/good.yaml': 'tool: a/t\nexpect: { result: one }',
  });
  addUnreadable(dir, 'tests');
  const results = await runTests(runtime.workspace);
  expect(results.map(({ status }) => status)).toEqual(['invalid', 'passed', 'invalid', 'invalid']);
});

test('a file that does not load can still switch its server off and on', async () => {
  const { dir, runtime, call } = await openWorkspace({ 'servers/a.yaml': giving('one') });
  const statusWith = async (source) => {
    writeFiles(dir, { 'servers/a.yaml': source });
    await runtime.refresh();
    return (await call('a/t').catch(() => ({ status: 'error' }))).status;
  };
  expect(await statusWith('disabled: true\ntools: [')).toBe('error');
  expect(await statusWith('tools: [')).toBe('ok');
  expect(await runtime.store.versions.list('a')).toHaveLength(1);
});

test('a file that names a faulty one serves the rest of its tools', async () => {
  const desk = `include: [shop/*]\n${giving('mine')}  relay:\n    steps: [{ call: { tool: shop/other } }]\n`;
  const files = { 'servers/desk.yaml': desk, 'servers/shop.yaml': FAULTS.circle[0] };
  const { dir, runtime, call, problems } = await openWorkspace(files, { allowProblems: true });
  expect(problems().map(({ severity }) => severity)).toEqual(['warning', 'warning', 'error']);
  expect([(await call('desk/t')).text, (await call('desk/relay')).error.code]).toEqual(['mine', 'not_found']);
  writeFiles(dir, { 'servers/shop.yaml': 'tools: { other: { result: theirs } }' });
  await runtime.refresh();
  expect([(await call('desk/relay')).text, problems()]).toEqual(['theirs', []]);
});
