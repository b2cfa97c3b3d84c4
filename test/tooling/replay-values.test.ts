import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runTests } from '../../src/authoring/replay/run-tests.ts';
import { saveTest } from '../../src/authoring/replay/save-test.ts';
import { ExactNumber } from '../../src/base/exact-json.ts';
import { upstream } from '../http/upstream.ts';
import { openWorkspace, writeFiles } from '../support/workspace.ts';

async function saved(ending) {
  const api = await upstream(({ headers }, response) =>
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(`{"id":9007199254740995,"rate":0.12345678901234567891,"zip":"01234","owner":"${headers['x-key']}"}`),
  );
  const source = `connections: { api: { http: "${api.url}", headers: { X-Key: "\${{ env.KEY }}" } } }
tools:
  copy:
    input: { type: object, properties: { id: { type: number } } }
    steps:
      - { id: got, http: { connection: api, path: "/\${{ args.id }}" } }
      - { id: put, http: { connection: api, method: PUT, path: /, json: "\${{ steps.got.body }}" } }
      - ${ending}`;
  const { dir, runtime, call } = await openWorkspace({ 'servers/shop.yaml': source }, { env: { KEY: 'k-4f9a81c2' } });
  const { runId } = await call('shop/copy', { id: new ExactNumber('9007199254740993') });
  return { dir, runtime, ...(await saveTest(runtime, runId)) };
}

test('a saved test keeps every digit and no secret, and notices a change in the last digit or the type', async () => {
  const { dir, runtime, file, source, notes } = await saved('set: ${{ steps.got.body }}');
  expect(notes).toEqual([]);
  for (const line of ['id: 9007199254740993', 'id: 9007199254740995', 'rate: 0.12345678901234567891', 'zip: "01234"'])
    expect(source).toContain(line);
  expect(readFileSync(join(dir, file), 'utf8')).not.toContain('4f9a81c2');
  writeFiles(dir, {
    'tests/x-digit.yaml': source.replace('id: 9007199254740995', 'id: 9007199254740996'),
    'tests/x-type.yaml': source.replace('id: 9007199254740995', 'id: "9007199254740995"'),
  });
  expect((await runTests(runtime.workspace)).map(({ status }) => status)).toEqual(['passed', 'failed', 'failed']);
});

test('a run that failed after a write becomes a test that passes', async () => {
  const { source, notes } = await saved('fail: No stock.');
  expect([notes, source]).toEqual([[], expect.stringContaining('expect:\n  error: No stock.\n')]);
});

test('a failing test also names a value that may have been misread', async () => {
  const { runtime } = await openWorkspace({
    'servers/a.yaml': 'tools: { t: { result: { version: "1.10" } } }',
    'tests/a.yaml': 'tool: a/t\nexpect:\n  result:\n    version: 1.10\n',
  });
  const [{ failures }] = await runTests(runtime.workspace);
  expect(failures.at(-1)).toContain('tests/a.yaml:4:14: warning: 1.10 is read as the number 1.1');
});
