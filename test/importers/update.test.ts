import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { mergeFile } from '../../src/authoring/importers/update/merge-file.ts';
import { upstream } from '../http/upstream.ts';
import { runCli } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { document, imported, STRING } from './served-api.ts';

const get = (operationId, summary, names = []) => ({
  get: { operationId, summary, parameters: names.map((name) => ({ name, in: 'query', schema: STRING })) },
});
const textOf = async (paths, more) => (await imported(document(paths, more))).servers[0].source;
const FIRST = { '/a': get('a', 'Lists a.', ['q']), '/b': get('b', 'Lists b.', ['old']), '/c': get('c', 'Lists c.') };

test('an update keeps edits, comments and the last options, and brings in what changed', async () => {
  const api = await upstream();
  const cwd = makeWorkspace({ 'api.json': JSON.stringify(document(FIRST)) });
  const file = join(cwd, 'servers/shop.yaml');
  const run = (...flags) => runCli(['import', 'openapi', 'api.json', '--id', 'shop', ...flags], { cwd });
  await run('--read-only', '--base-url', api.url);
  const edited = readFileSync(file, 'utf8')
    .replace('description: Lists a.', '# Ask Ana first.\n    description: Our own words.')
    .concat('\n  ours:\n    result: 01234 # a postcode\n');
  writeFileSync(file, `\uFEFF${edited.replaceAll('\n', '\r\n')}`);
  const paths = { '/a': get('a', 'Lists all a.', ['q', 'state']), '/b': FIRST['/b'], '/d': get('d', 'Lists d.') };
  writeFileSync(join(cwd, 'api.json'), JSON.stringify(document({ ...paths, '/e': { delete: { operationId: 'e' } } })));

  const { stdout, stderr } = await run('--update');
  expect(stdout, stderr).toMatch(
    /Added: tools\.d\n.*Changed: tools\.a\n.*Removed: tools\.c\n.*conflict.*tools\.a\.description/s,
  );
  const updated = readFileSync(file, 'utf8');
  expect(updated).toMatch(
    /^\uFEFF.*# Ask Ana first\.\r\n {4}description: Our own words\..*result: 01234 # a postcode/s,
  );
  expect(updated).not.toMatch(/[^\r]\n/);
  expect(Object.keys(parse(updated).tools)).toEqual(['a', 'b', 'ours', 'd']);
  await runCli(['call', 'shop/a', '{"state": "open"}'], { cwd });
  expect(api.requests.at(-1).url).toBe('/a?state=open');

  expect((await run('--update')).stdout).toContain('servers/shop.yaml is up to date');
  expect(readFileSync(file, 'utf8')).toBe(updated);
  rmSync(file);
  expect((await run('--update')).stderr).toContain('There is no servers/shop.yaml to update');
});

test('a new column reaches the tools of a database, which keep their rules', async () => {
  const cwd = makeWorkspace();
  const db = new Database(join(cwd, 'shop.db')).exec('create table items (id integer primary key, name text)');
  const run = (...flags) => runCli(['import', 'database', 'shop.db', '--id', 'shop', ...flags], { cwd });
  await run('--write');
  const file = join(cwd, 'servers/shop.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace('  delete_items:\n', '  delete_items:\n    confirm: true\n'));
  db.exec('alter table items add column price integer').close();
  expect((await run('--update')).stdout).not.toContain('conflict');
  expect(parse(readFileSync(file, 'utf8')).tools.delete_items.confirm).toBe(true);
  expect((await runCli(['call', 'shop/insert_items', '{"price": 3}'], { cwd })).stdout).toContain('"price":3');
});

test('a change reaches an imported step among the steps that were put around it', async () => {
  const base = await textOf(FIRST);
  const own = base.replace('    steps:\n', '    steps:\n      - log: Called.\n');
  const next = await textOf({ ...FIRST, '/a': get('a', 'Lists a.', ['q', 'state']) });
  const [log, { http }] = parse(mergeFile('f', { base, own, next }).source).tools.a.steps;
  expect([log, Object.keys(http.query)]).toEqual([{ log: 'Called.' }, ['q', 'state']]);
});

test('a tool whose edited argument is gone stays whole, and no credential follows a changed token address', async () => {
  const oauth = (tokenUrl) => ({
    components: { securitySchemes: { id: { type: 'oauth2', flows: { clientCredentials: { tokenUrl } } } } },
  });
  const base = await textOf(FIRST, oauth('https://id.test/token'));
  const own = base.replace('old: { type: string }', 'old: { type: string, default: x }');
  const next = await textOf({ ...FIRST, '/b': get('b', 'Lists b.', ['fresh']) }, oauth('https://elsewhere.test/token'));
  expect(mergeFile('f', { base, own, next })).toEqual({
    source: own,
    changes: { added: [], changed: [], removed: [], conflicts: ['connections.id', 'tools.b.input.properties.old'] },
  });
});

test('with no record of the last import, only new tools come in', async () => {
  const own = await textOf(FIRST);
  const next = await textOf({ ...FIRST, '/a': get('a', 'Lists a.', ['q', 'state']), '/d': get('d', 'Lists d.') });
  expect(mergeFile('f', { base: '', own, next }).changes).toEqual({
    added: ['tools.d'],
    changed: [],
    removed: [],
    conflicts: ['tools.a'],
  });
});

test('whatever the source changes, a file with only comments and rules added becomes the new import with them', async () => {
  const operation = fc.tuple(fc.string({ minLength: 1 }), fc.subarray(['q', 'state', '页']));
  const operations = fc.dictionary(fc.constantFrom('a', 'b', 'c', 'd'), operation);
  const sourceOf = (all) =>
    textOf({
      '/kept': get('kept', 'Stays.'),
      ...Object.fromEntries(Object.entries(all).map(([name, one]) => [`/${name}`, get(name, ...one)])),
    });
  const edit = (text) => text.replace('  kept:\n', '  # Ours.\n  kept:\n    confirm: true\n');
  const merges = fc.asyncProperty(operations, operations, async (before, after) => {
    const [base, next] = [await sourceOf(before), await sourceOf(after)];
    const { source, changes } = mergeFile('f', { base, own: edit(base), next });
    expect([parse(source), changes.conflicts, source.includes('# Ours.')]).toEqual([parse(edit(next)), [], true]);
  });
  await fc.assert(merges, { seed: 1, numRuns: 60 });
});

test('options choose the operations and the credential, and the address is a variable', async () => {
  const securitySchemes = {
    Basic: { type: 'http', scheme: 'basic' },
    Token: { type: 'apiKey', in: 'header', name: 'X-Token' },
  };
  const paths = { ...FIRST, '/e': { delete: { operationId: 'e', tags: ['admin'] }, post: { operationId: 'f' } } };
  const source = document(paths, { components: { securitySchemes }, security: [{ Basic: [] }, { Token: [] }] });
  const toolsOf = async (options) => Object.keys((await imported(source, options)).file.tools).join('');
  expect(await toolsOf({ readOnly: true, exclude: ['/b'] })).toBe('ac');
  expect(await toolsOf({ exclude: ['DELETE *'] })).toBe('abcf');
  expect(await toolsOf({ exclude: ['admin', 'a'] })).toBe('bcf');
  await expect(toolsOf({ exclude: ['nothing*'] })).rejects.toThrow('No operation fits');
  expect((await imported(source)).notes.join()).toContain('also offers Token');
  const { file, secrets } = await imported(source, { auth: 'token' });
  expect(Object.values(file.connections)).toMatchObject([
    { http: '${{ env.SHOP_URL }}', auth: { apiKey: { name: 'X-Token' } } },
  ]);
  expect(secrets).toEqual({ SHOP_URL: 'https://shop.test/v1', SHOP_TOKEN_KEY: '' });
  await expect(imported(source, { auth: 'tokn' })).rejects.toThrow('Choose from: Basic, Token');
});
