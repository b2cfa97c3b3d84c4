import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { formatProblem } from '../../src/workflow/definition/problems.ts';
import { connect, runCli, serveWorkspace, startServe } from '../support/serve.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';

const HEAD = "import { definePlugin, defineStep } from 'patchbay-mcp';\nimport { z } from 'zod';\n";
const plugin = ({ name = 'word', gives = "'one'", more = '', top = '' } = {}) =>
  `${HEAD}${top}\nexport default definePlugin({ steps: [defineStep({ name: '${name}', summary: 'A word.', effect: 'none',
    settings: z.object({}), run: () => ${gives}, ${more} })] });\n`;
const SERVERS = {
  'servers/uses.yaml': 'access: public\ntools:\n  say:\n    steps:\n      - word: {}\n',
  'servers/other.yaml': 'tools:\n  ping:\n    result: pong\n',
};
const eventually = (check) => vi.waitFor(check, { timeout: 15_000 });

test.each([
  ['a missing file', './none.ts', '', 'There is no such file.'],
  ['a missing package', 'patchbay-plugin-none', '', 'Run "npm install patchbay-plugin-none" in the workspace.'],
  ['a throw', './p.ts', "\nthrow new Error('no luck');", 'no luck (at p.ts:2:7).'],
  ['a syntax error', './p.js', '\nconst = ;', '(2:7)'],
  ['a missing import', './p.ts', "import 'left-out';", "Cannot find package 'left-out'"],
  ['no default export', './p.ts', 'export const a = 1;', 'It exports no plug-in.'],
  [
    'a misspelt key',
    './p.ts',
    plugin({ more: "efect: 'read'" }),
    'At steps.0.efect: Unknown key "efect". Did you mean',
  ],
  ['a wrong schema', './p.ts', plugin({ more: 'settings: {}' }), 'Write it as z.object'],
  ['the name of a built-in step', './p.ts', plugin({ name: 'http' }), 'The step name "http" is in use.'],
  ["the name of every step's setting", './p.ts', plugin({ name: 'retry' }), 'The step name "retry" is in use.'],
])('%s is reported with its place, and other servers serve on', async (_fault, name, source, reason) => {
  const files = { ...SERVERS, 'patchbay.yaml': `plugins:\n  - ${name}\n`, ...(source && { [name]: source }) };
  const { runtime, call, problems } = await openWorkspace(files, { allowProblems: true });
  const [line, ...others] = runtime.plugins.problems.map(formatProblem);
  expect(line).toContain(`patchbay.yaml:2:5: error: The plug-in ${name} does not load.`);
  expect(line).toContain(reason);
  expect(others).toEqual([]);
  expect(problems().map(formatProblem).join()).toContain("Or it is a plug-in's: see patchbay.yaml:2.");
  expect((await call('other/ping')).text).toBe('pong');
});

test('of two plug-ins with one name, the first keeps it', async () => {
  const files = { ...SERVERS, 'a.ts': plugin(), 'b.ts': plugin({ gives: "'two'" }) };
  const { runtime, call } = await openWorkspace({ ...files, 'patchbay.yaml': 'plugins: [./a.ts, ./b.ts, ./a.ts]' });
  expect(runtime.plugins.problems.map(({ path }) => path)).toEqual([['plugins', 1]]);
  expect((await call('uses/say')).text).toBe('one');
});

test.each([
  ['./插件 #1/p.ts', { '插件 #1/p.ts': `\uFEFF${plugin().replaceAll('\n', '\r\n')}` }],
  ['./p.js', { 'p.js': plugin({ top: "const word = await Promise.resolve('one');", gives: 'word' }) }],
  ['./p.mjs', { 'p.mjs': plugin() }],
  ['./p.js', { 'p.js': plugin(), 'package.json': '{"type": "commonjs"}' }],
  [
    '@team/words',
    {
      'node_modules/@team/words/package.json': '{"type": "module", "exports": {"import": "./lib/main.js"}}',
      'node_modules/@team/words/lib/main.js': "export { default } from './inner.js';",
      'node_modules/@team/words/lib/inner.js': plugin(),
    },
  ],
])('%s loads with nothing else installed', async (name, files) => {
  const { call } = await openWorkspace({ ...SERVERS, ...files, 'patchbay.yaml': `plugins: ["${name}"]` });
  expect((await call('uses/say')).text).toBe('one');
});

const COMMON_JS = `const { definePlugin, defineStep, exactNumber } = require('patchbay-mcp');
const { z } = require('zod');
const settings = z.object({ times: z.number().default(1) });
const made = definePlugin({ steps: [defineStep({ name: 'word', summary: 'A word.', effect: 'none', settings,
  run: ({ times }) => require('./word.cjs').repeat(times) + exactNumber('9007199254740993').digits })] });
`;
const commonJsPackage = (folder) => ({
  [`${folder}/package.json`]: '{"name": "words", "main": "index.js"}',
  [`${folder}/index.js`]:
    "Object.defineProperty(exports, '__esModule', { value: true });\nexports.default = require('./made');",
  [`${folder}/made.js`]: `${COMMON_JS}module.exports = made;`,
  [`${folder}/word.cjs`]: "module.exports = 'one';",
});

test.each([
  ['installed', 'node_modules/words'],
  ['linked', 'elsewhere/words'],
])('a CommonJS package that is %s works through the command', async (how, folder) => {
  const dir = makeWorkspace({ ...SERVERS, ...commonJsPackage(folder), 'patchbay.yaml': 'plugins: [words]' });
  if (how === 'linked') {
    mkdirSync(join(dir, 'node_modules'));
    symlinkSync(join(dir, folder), join(dir, 'node_modules/words'));
  }
  expect(await runCli(['call', 'uses/say', '--dir', dir])).toMatchObject({
    stdout: 'one9007199254740993\n',
    stderr: '',
  });
});

test('an edit to a file that a CommonJS plug-in requires takes effect', async () => {
  const files = { 'p.cjs': `${COMMON_JS}module.exports = made;`, 'word.cjs': "module.exports = 'one';" };
  const { dir, call } = await serveWorkspace({ ...SERVERS, ...files, 'patchbay.yaml': 'plugins: [./p.cjs]' });
  expect((await call('uses/say')).text).toMatch(/^one/);
  writeFiles(dir, { 'word.cjs': "module.exports = 'two';" });
  await eventually(async () => expect((await call('uses/say')).text).toMatch(/^two/));
});

test('the list cannot come from a variable', async () => {
  await expect(openWorkspace({ 'patchbay.yaml': 'plugins:\n  - ${{ env.P }}\n' })).rejects.toThrow(
    /patchbay.yaml:2:5.*cannot be an expression/,
  );
});

test('edits take effect, a broken one leaves the last good version, and other servers are left alone', async () => {
  const { dir, runtime, call } = await serveWorkspace(SERVERS, { allowProblems: true });
  const other = runtime.catalog.servers.get('other');
  const says = (word) => eventually(async () => expect((await call('uses/say')).text).toBe(word));
  const reports = (count) => eventually(() => expect(runtime.plugins.problems).toHaveLength(count));

  writeFiles(dir, { 'patchbay.yaml': 'plugins: [./plugins/p.ts]' });
  await reports(1);
  writeFiles(dir, {
    'plugins/word.ts': "export const word: string = 'one';",
    'plugins/p.ts': plugin({ top: "import { word } from './word.ts';", gives: 'word' }),
  });
  await says('one');
  writeFiles(dir, { 'plugins/word.ts': "export const word = 'two';" });
  await says('two');
  writeFiles(dir, { 'plugins/word.ts': 'export const word = ;' });
  await reports(1);
  await says('two');
  writeFiles(dir, { 'plugins/word.ts': "export const word = 'one';" });
  await says('one');
  await reports(0);
  writeFiles(dir, { 'patchbay.yaml': '' });
  await eventually(() => expect(runtime.catalog.servers.has('uses')).toBe(false));
  expect(runtime.catalog.servers.get('other')).toBe(other);
});

test('serve offers a new plug-in to clients, and to YAML editors', async () => {
  const dir = makeWorkspace({ ...SERVERS, 'p.ts': plugin() });
  const { url, output } = await startServe(dir);
  writeFiles(dir, { 'patchbay.yaml': 'plugins: [./p.ts, ./none.ts]' });
  await eventually(() => {
    const schema = JSON.parse(readFileSync(join(dir, '.patchbay/server.schema.json'), 'utf8'));
    expect(schema.definitions.step.properties.word.description).toBe('A word.');
    expect(output()).toContain('servers/uses.yaml is live');
  });
  expect(output()).toContain('The plug-in ./none.ts does not load.');
  const client = await connect(`${url}/s/uses/mcp`);
  expect((await client.callTool({ name: 'say' })).content).toEqual([{ type: 'text', text: 'one' }]);
});
