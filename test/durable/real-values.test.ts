import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { ExactNumber, writeJson } from '../../src/base/exact-json.ts';
import { json, upstream } from '../http/upstream.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';
import { ASKS, no, serverFile, startHoldingApi, textOf, write, yes } from './harness.ts';

const caller = { identity: localIdentity(), client: { via: 'library' }, peer: { capabilities: ASKS } };

/** Calls `shop/main` up to its question, and opens the workspace again. */
async function restartedAtQuestion(files, { args = {}, before = {}, after = before } = {}) {
  const dir = makeWorkspace(files);
  const first = await openWorkspace(dir, { env: before });
  const request = { method: 'tools/call', params: { name: 'main', arguments: args } };
  const { pending, runId } = await first.call('shop/main', args, { ...caller, request });
  await first.runtime.close();
  const { runtime, call } = await openWorkspace(dir, { env: after });
  return {
    runtime,
    runId,
    question: pending.round.questions[0].message,
    answer: (given) => runtime.durable.resume(pending.round.state, { q: given }, { ...caller, request }),
    fetched: async () => (await call('shop/get_run_result', { run: pending.handle })).text,
    record: () => runtime.store.runs.get(runId),
  };
}

test('long numbers in arguments, replies and answers arrive whole after a restart', async () => {
  const api = await upstream((_request, response) =>
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end('{"id":9007199254740995,"text":"9007199254740995"}'),
  );
  const tools = `main:
  input: { type: object, properties: { id: { type: number } } }
  steps:
    - { id: got, http: { connection: api, path: / } }
    - id: q
      ask: { message: Sure, schema: { type: object, properties: { n: { type: number } } } }
    - http:
        connection: api
        path: /
        json: ["\${{ args.id }}", "\${{ steps.got.body }}", "\${{ steps.q.data.n }}"]
  result: { id: "\${{ args.id }}" }`;
  const files = { 'servers/shop.yaml': serverFile(`connections: { api: { http: "${api.url}" } }`, tools) };
  const run = await restartedAtQuestion(files, { args: { id: new ExactNumber('9007199254740993') } });
  await run.answer(yes({ n: new ExactNumber('0.12345678901234567891') }));
  expect(api.requests[1]?.text).toBe(
    '[9007199254740993,{"id":9007199254740995,"text":"9007199254740995"},0.12345678901234567891]',
  );
  expect(await run.fetched()).toContain('9007199254740993');

  const cancelled = await restartedAtQuestion(files, { args: { id: new ExactNumber('9007199254740993') } });
  await cancelled.runtime.durable.cancel(cancelled.runId, localIdentity());
  expect(writeJson((await cancelled.record()).request)).toContain('"id":9007199254740993');
});

test('a resumed run sends the real value on, and shows it to nobody, though its key has been replaced', async () => {
  const api = await upstream(({ headers }, response) => json(response, { owner: headers['x-key'] }));
  const top = `connections: { api: { http: "${api.url}", headers: { X-Key: "\${{ env.KEY }}" } } }`;
  const tools = `main:
  steps:
    - { id: got, http: { connection: api, path: / } }
    - { id: q, ask: "Keep \${{ steps.got.body.owner }}?" }
    - http: { connection: api, method: PUT, path: /, json: "\${{ steps.got.body }}" }
  result: \${{ steps.got.body }}`;
  const keys = { before: { KEY: 'old-4f9a81c2' }, after: { KEY: 'new-77b0e3d5' } };
  const run = await restartedAtQuestion({ 'servers/shop.yaml': serverFile(top, tools) }, keys);
  const { result } = await run.answer(yes());
  expect([api.requests[1].text, run.question]).toEqual(['{"owner":"old-4f9a81c2"}', 'Keep [secret KEY]?']);
  expect([textOf(result), await run.fetched()]).toEqual(Array(2).fill('{"owner":"[secret KEY]"}'));
  expect(writeJson(await run.record())).not.toContain('4f9a81c2');
});

test("a called tool's sensitive fields stay out of the record after a restart", async () => {
  const tools = `main:
  steps:
    - { id: got, call: { tool: shop/card } }
    - { id: q, ask: Sure }
  result: Paid with \${{ steps.got.data.number }}
card:
  sensitive: [number]
  result: { number: "4111-1111" }`;
  const run = await restartedAtQuestion({ 'servers/shop.yaml': serverFile('', tools) });
  expect(textOf((await run.answer(yes())).result)).toBe('Paid with 4111-1111');
  expect(writeJson(await run.record())).not.toContain('4111');
});

const WRITES = `main:
  steps:
    - each: { in: [1, 2], steps: [{ id: first, ${write('first')} }] }
    - call: { tool: shop/inner }
    - { id: q, ask: Sure }
    - { id: last, ${write('last')} }
    - fail: No stock.
inner:
  steps: [{ id: nested, ${write('nested')} }]`;
const stepsOnly = (message) => message.replace(/ \(POST [^)]*\)/g, '');
const MADE = 'repeat them: step "first" 2 times, step "nested" of shop/inner';

test.each([
  ['fails', (run) => run.answer(yes()), `${MADE}, step "last".`],
  ['is declined', (run) => run.answer(no), `${MADE}.`],
  ['is cancelled', ({ runtime, runId }) => runtime.durable.cancel(runId, localIdentity()), `${MADE}.`],
])('a run that %s after a restart lists each of its writes once', async (_how, end, listed) => {
  const { top } = await startHoldingApi();
  const run = await restartedAtQuestion({ 'servers/shop.yaml': serverFile(top, WRITES) });
  await end(run);
  expect(stepsOnly(await run.fetched())).toContain(listed);
  expect((await run.record()).error.message).toContain('step "nested" of shop/inner');
});

test('a run that was interrupted in a write lists those before it, and that one as unknown', async () => {
  const { top, hold } = await startHoldingApi();
  const run = await restartedAtQuestion({ 'servers/shop.yaml': serverFile(top, WRITES) });
  const arrived = hold('last');
  const answered = run.answer(yes());
  const release = await arrived;
  // As if its process had died: the run loses its owner while the write is out.
  await run.runtime.store.db.updateTable('durable_runs').set({ owner: null }).execute();
  const { result } = await answered;
  release();
  expect(stepsOnly(textOf(result))).toContain(
    `${MADE}. These writes may have been made, so check before calling again: step "last".`,
  );
});
