import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { listenForTest } from '../support/loopback.ts';
import { runCli } from '../support/serve.ts';
import { makeWorkspace, writeFiles } from '../support/workspace.ts';

const guide = readFileSync(packageFile('docs/plugins.md'), 'utf8');
const files = Object.fromEntries(
  [...guide.matchAll(/`([\w./]+)`:\n\n```\w+\n(.*?)```/gs)].map((found) => found.slice(1)),
);
const TOKEN = 'f3a9c1d27b6e4805a1c9';

test("the guide's files work through the command: calls, retries, masking, check and replayed tests", async () => {
  const statuses = [503, 200, 400];
  const store = createServer((request, response) => {
    const status = statuses.shift();
    response.writeHead(status).end(status === 200 ? `${request.url} is onward` : `bad ${request.headers['x-token']}`);
  });
  const dir = makeWorkspace({ ...files, '.env': `STORE_URL=${await listenForTest(store)}\nSTORE_TOKEN=${TOKEN}\n` });
  const patchbay = (...args) => runCli(args, { cwd: dir });

  const [, tool, args, printed] = /`patchbay call (\S+) '(.+?)'` prints `(.+?)`/.exec(guide);
  expect(await patchbay('call', tool, args)).toMatchObject({ code: 0, stdout: `${printed}\n` });

  const read = JSON.parse((await patchbay('call', 'notes/motto', '--json')).stdout);
  expect(read.content[0].text).toBe('/values?key=motto is onward');
  const refused = await patchbay('call', 'notes/motto', '--json');
  expect(refused.stdout).toContain('The store answered 400: bad [secret STORE_TOKEN]');
  expect(refused.stdout).toContain('upstream_error');
  expect(statuses).toEqual([]);

  writeFiles(dir, { '.env': '' });
  const saved = JSON.parse((await patchbay('runs', 'save', read.run, '--json')).stdout);
  expect(saved.notes).toEqual([]);
  expect(await patchbay('test')).toMatchObject({ code: 0, stdout: expect.stringContaining('1 passed') });

  writeFiles(dir, { 'plugins/store.ts': 'const a: number = 1;\nthrow new Error("no luck");\n' });
  const checked = await patchbay('check');
  expect(checked.code).toBe(1);
  expect(checked.stderr).toMatch(/patchbay.yaml:1:31: error: .*store.ts does not load. no luck \(at store.ts:2:7\)/);
});
