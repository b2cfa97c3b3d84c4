import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { makeWorkspace, openWorkspace, problemsOf, writeFiles } from '../support/workspace.ts';
import {
  ASKS,
  eventually,
  no,
  read,
  recordsOf,
  serverFile,
  startHoldingApi,
  textOf,
  WRITE_ASK_WRITE,
  write,
  yes,
} from './harness.ts';

const caller = { identity: localIdentity(), client: { via: 'library' }, peer: { capabilities: ASKS } };

/** Calls `shop/main` and answers each round. With `restarts`, every answer goes to a runtime that has just opened. */
async function converse(tools, answer, { restarts, files, env, between }) {
  const { top, seen } = await startHoldingApi();
  const dir = makeWorkspace({ 'servers/shop.yaml': serverFile(top, tools), ...files?.(top) });
  let { runtime } = await openWorkspace(dir, { env });
  let outcome = await runtime.tools.call('shop', 'main', { ...caller, args: {}, fullResult: true });
  const rounds = [];
  while (outcome.pending) {
    const { state, questions } = outcome.pending.round;
    rounds.push(questions.map(({ message }) => message));
    await between?.(dir, top);
    if (restarts) {
      await runtime.close();
      ({ runtime } = await openWorkspace(dir, { env }));
    }
    const answers = Object.fromEntries(questions.map((question) => [question.key, answer(question.message)]));
    outcome = await runtime.durable.resume(state, answers, caller);
  }
  return { ...outcome, data: outcome.result.structuredContent, rounds, seen, records: await recordsOf(runtime) };
}

describe.each([{ restarts: false }, { restarts: true }])('restarts: $restarts', (options) => {
  test('each item is asked about in turn, and a no with onDecline skips only its write', async () => {
    const tools = `main:
  steps:
    - each:
        in: [a, b, c]
        steps:
          - id: ok
            ask:
              message: Send \${{ item }}?
              onDecline: continue
          - if: \${{ steps.ok.accepted }}
            ${write('sent')}`;
    const { rounds, seen, data, records } = await converse(
      tools,
      (message) => (message === 'Send b?' ? no : yes()),
      options,
    );
    expect([rounds, seen]).toEqual([
      [['Send a?'], ['Send b?'], ['Send c?']],
      ['sent', 'sent'],
    ]);
    expect(data).toEqual([{ name: 'sent' }, { accepted: false, data: null }, { name: 'sent' }]);
    expect(records.map(({ status, steps }) => [status, steps.length])).toEqual([['ok', 7]]);
  });

  test('questions side by side go out in one round', async () => {
    const tools = `main:
  steps:
    - parallel:
        one: [{ ask: First }, { ${write('one')} }]
        many: [{ each: { in: [1, 2], concurrency: 2, steps: [{ ask: 'Item \${{ item }}' }, { ${write('item')} }] } }]`;
    const { rounds, seen, status } = await converse(tools, () => yes(), options);
    expect([rounds.map((round) => round.sort()), seen.sort(), status]).toEqual([
      [['First', 'Item 1', 'Item 2']],
      ['item', 'item', 'one'],
      'ok',
    ]);
  });

  test('a called tool asks, and goes on as the same run of the same version', async () => {
    const tools = `main:\n  steps:\n    - ${write('outer')}\n    - call: { tool: bank/refund }`;
    const files = (top) => ({ 'servers/bank.yaml': serverFile(top, WRITE_ASK_WRITE) });
    const between = (dir, top) =>
      writeFiles(dir, { 'servers/bank.yaml': serverFile(top, 'refund: { result: newer }') });
    const { result, seen, records } = await converse(tools, () => yes(), { ...options, files, between });
    expect([textOf(result), seen]).toEqual(['first and second', ['outer', 'first', 'second']]);
    expect(records).toMatchObject([{ status: 'ok' }, { status: 'ok', parent: records[0].id, version: 1 }]);
  });

  test.each([
    ['a call', `{ call: { tool: shop/inner }, onError: continue, retry: 2 }`],
    ['a block', `{ parallel: { only: [{ ask: Sure }] }, onError: continue, retry: 2 }`],
  ])('onError and retry on %s do not swallow a no', async (_name, step) => {
    const tools = `main:\n  steps:\n    - ${step}\n    - ${write('after')}\ninner:\n  steps: [{ ask: Sure }]`;
    const { error, seen, rounds } = await converse(tools, () => no, options);
    expect([error.code, seen, rounds.length]).toEqual(['declined', [], 1]);
  });

  test('what was worked out by chance, and what failed, stay as they were', async () => {
    const tools = `main:
  steps:
    - id: drawn
      set: \${{ Math.random() }}
    - id: failed
      onError: continue
      parallel:
        only: [{ id: kept, ${write('kept')} }, { ${write('broken')} }]
    - id: picks
      each:
        in: \${{ Array.from({length:20}, Math.random) }}
        steps:
          - if: \${{ Math.random() < 0.5 }}
            set: \${{ item }}
    - ask: \${{ JSON.stringify([steps.drawn, steps.picks, steps.kept.status, steps.failed.error.code]) }}
  result: \${{ [steps.drawn, steps.picks, steps.kept.status, steps.failed.error.code] }}`;
    const { data, rounds, seen, records } = await converse(tools, () => yes(), options);
    expect([data, seen]).toEqual([JSON.parse(rounds[0][0]), ['kept', 'broken']]);
    expect(records[0].steps.slice(1, 4).map(({ status }) => status)).toEqual(['error', 'ok', 'error']);
  });

  test("later steps get an upstream's cookie, but the record does not", async () => {
    const tools = `main:\n  steps: [{ id: login, ${read('in')} }, { ask: Sure }]\n  result: \${{ String(steps.login.headers['set-cookie']).endsWith('-session') }}`;
    const { result, records } = await converse(tools, () => yes(), options);
    expect([textOf(result), records[0].steps[0].output.headers['set-cookie']]).toEqual(['true', '[secret]']);
  });

  test('a run goes on from whole values, which the store does not hold in the clear', async () => {
    const secret = 'hunter2-hunter2';
    const tools = `main:
  steps:
    - id: long
      set: \${{ 'x'.repeat(5000) + ['hunter2', 'hunter2'].join('-') }}
    - ask: Sure
  result: \${{ [steps.long.length, steps.long.endsWith('2')] }}`;
    const files = () => ({ 'patchbay.yaml': 'limits: { recordValue: 1KB }' });
    const between = (dir) => {
      const stored = readdirSync(join(dir, '.patchbay')).filter((name) => name.includes('.db'));
      expect(stored.length).toBeGreaterThan(0);
      for (const name of stored) expect(readFileSync(join(dir, '.patchbay', name)).includes(secret)).toBe(false);
    };
    const { data, records } = await converse(tools, () => yes(), {
      ...options,
      files,
      between,
      env: { PATCHBAY_SECRET: secret },
    });
    expect([data, records[0].steps[0].output]).toMatchObject([[5015, true], { $shortened: {} }]);
  });
});

async function openShop(tools, top = '', files = {}) {
  const upstream = await startHoldingApi();
  return {
    ...upstream,
    ...(await openWorkspace({ 'servers/shop.yaml': serverFile(upstream.top + top, tools), ...files })),
  };
}

test.each([
  [
    'is outlasted by its block',
    `{ parallel: { only: [{ ask: Sure }] }, timeout: 300ms, onError: continue }`,
    'timeout',
  ],
  [
    'cannot be worded',
    `{ parallel: { only: [{ ask: 'Pay \${{ args.absent }}' }] }, onError: continue }`,
    'expression_error',
  ],
  ['gets no answer in its own time', `{ ask: Sure, timeout: 300ms }`, 'expired'],
])('a question that %s is never a yes', async (_name, step, code) => {
  const { call, runtime, seen } = await openShop(`main:\n  steps:\n    - ${step}\n    - ${write('after')}`);
  await call('shop/main');
  await eventually(async () => (await recordsOf(runtime))[0].error?.code).toBe(code);
  expect(seen).toEqual([]);
});

test('a run that only waits leaves memory, and comes back for its answer or its expiry', async () => {
  const late = `late:\n  steps:\n    - { id: q, ask: { message: Sure, onDecline: continue }, timeout: 1h }\n  result: \${{ steps.q.accepted }}`;
  const { call, runtime, seen } = await openShop(`${WRITE_ASK_WRITE}\n${late}`);
  await runtime.watch();
  const { pending } = await call('shop/refund', {}, caller);
  const { runId } = await call('shop/late');
  const now = Date.now.bind(Date);
  let ahead = 60_000;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + ahead);
  try {
    await eventually(async () => (await runtime.durable.load()).owned.size + runtime.runner.active.size).toBe(0);
    expect((await recordsOf(runtime)).map(({ status }) => status)).toEqual(['waiting', 'waiting']);
    const { result } = await runtime.durable.resume(pending.round.state, { approval: yes() }, caller);
    expect([textOf(result), seen]).toEqual(['first and second', ['first', 'second']]);
    ahead = 2 * 3_600_000;
    await eventually(async () => (await runtime.store.runs.get(runId)).result?.content[0].text).toBe('false');
    ahead = 48 * 3_600_000;
    await eventually(
      async () => (await runtime.store.db.selectFrom('durable_runs').select('id').execute()).length,
    ).toBe(0);
  } finally {
    clock.mockRestore();
  }
});

test('a tool that could ask, but does not, leaves nothing but its record', async () => {
  const { call, runtime } = await openShop(
    `main:\n  steps:\n    - ${write('only')}\n    - { ask: Sure, if: '\${{ false }}' }`,
  );
  expect((await call('shop/main')).status).toBe('ok');
  for (const table of ['durable_runs', 'checkpoints'])
    expect(await runtime.store.db.selectFrom(table).selectAll().execute()).toEqual([]);
});

test('a run that was stored under another secret ends honestly, and the inbox still opens', async () => {
  const { dir, call, runtime } = await openShop(WRITE_ASK_WRITE);
  await call('shop/refund');
  await runtime.close();
  const { runtime: next } = await openWorkspace(dir, { env: { PATCHBAY_SECRET: 'another-secret-altogether' } });
  expect(await next.durable.listApprovals()).toEqual([]);
  await next.watch();
  await eventually(async () => (await recordsOf(next))[0].error?.message).toContain('secret has changed');
});

test('a cached call does not reuse a yes', async () => {
  const { call } = await openShop(
    'main:\n  steps: [{ call: { tool: shop/inner }, cache: 5m }]\ninner:\n  steps: [{ ask: Sure }]',
  );
  const answers = [yes(), no];
  const peer = { capabilities: ASKS, ask: async () => answers.shift() };
  expect([(await call('shop/main', {}, { peer })).status, (await call('shop/main', {}, { peer })).status]).toEqual([
    'ok',
    'error',
  ]);
});

test('a tool that is called inside a transaction cannot ask', async () => {
  const tools = `main:\n  steps:\n    - transaction: { connection: db, steps: [{ call: { tool: shop/inner } }] }\ninner:\n  steps: [{ ask: Sure }]`;
  const { call } = await openShop(tools, '  db:\n    sqlite: ./shop.db\n', { 'shop.db': '' });
  expect((await call('shop/main', {}, caller)).text).toContain('cannot be asked inside a transaction');
});

test('the inbox hides the sensitive fields that the caller is shown', async () => {
  const { call, runtime } = await openShop(`main:\n  confirm: true\n  sensitive: [card]\n  steps: [{ ${read('x')} }]`);
  const { pending } = await call('shop/main', { card: '4242-4242' }, caller);
  expect(pending.round.questions[0].message).toContain('4242');
  expect(JSON.stringify(await runtime.durable.listApprovals())).toMatch(/^(?!.*4242-).*Run .*\[sensitive\]/);
});

test.each([
  ['{ ask: Sure, onError: continue }', 'onDecline: continue'],
  ['{ ask: Sure, cache: 5m }', 'cannot be cached'],
  ['{ ask: { message: Sure, schema: { type: string } } }', 'schema of an object'],
  [
    '{ ask: { message: Sure, schema: { properties: { address: { type: object } } } } }',
    'cannot show the field "address"',
  ],
])('%s does not load', async (step, remedy) => {
  expect(await problemsOf(`tools:\n  main:\n    steps:\n      - ${step}\n`)).toEqual([expect.stringContaining(remedy)]);
});
