import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { connect, runCli, startServe } from '../support/serve.ts';
import { makeWorkspace, writeFiles } from '../support/workspace.ts';
import {
  ASKS,
  answering,
  eventually,
  modern,
  no,
  read,
  serverFile,
  startHoldingApi,
  TASKS,
  textOf,
  WRITE_ASK_WRITE,
  write,
  yes,
} from './harness.ts';

async function killable(tools, { top = '', files = {} } = {}) {
  const upstream = await startHoldingApi();
  const file = (text) => ({ 'servers/shop.yaml': serverFile(`access: public\n${upstream.top}${top}`, text) });
  const dir = makeWorkspace({ ...file(tools), ...files });
  let serving = await startServe(dir);
  const address = `${serving.url}/s/shop/mcp`;
  const task = (method, params) => modern(address, method, params, { capabilities: { ...ASKS, ...TASKS } });
  return {
    ...upstream,
    dir,
    address,
    task,
    edit: (text) => writeFiles(dir, file(text)),
    async restart(signal = 'SIGKILL', meanwhile = () => {}) {
      await serving.stop(signal);
      await meanwhile();
      serving = await startServe(dir, { port: serving.port });
    },
    async ended(taskId) {
      await eventually(async () => (await task('tasks/get', { taskId })).status).not.toBe('working');
      return task('tasks/get', { taskId });
    },
    records: async () => (await runCli(['runs', 'export', '--dir', dir])).stdout.trim().split('\n').map(JSON.parse),
  };
}

test('after kill -9 before the answer, a run goes on once, on the version that it began with', async () => {
  const { address, restart, edit, seen, records } = await killable(WRITE_ASK_WRITE);
  const client = await connect(address, { capabilities: ASKS });
  const answers = [yes(), no];
  client.setRequestHandler('elicitation/create', async () => {
    await restart('SIGKILL', () => edit(WRITE_ASK_WRITE.replace('/second', '/changed')));
    return answers.shift();
  });
  expect(textOf(await client.callTool({ name: 'refund' }))).toBe('first and second');
  expect((await client.callTool({ name: 'refund' })).isError).toBe(true);
  expect(seen).toEqual(['first', 'second', 'first']);
  const [approved, declined, ...more] = await records();
  expect([approved, declined, more]).toMatchObject([
    { status: 'ok', version: 1, resumed: 1 },
    { error: { code: 'declined' } },
    [],
  ]);
  expect(approved.steps.map(({ id, status }) => `${id} ${status}`)).toEqual(['first ok', 'approval ok', 'second ok']);
  expect(Date.parse(approved.steps[0].startedAt) - Date.parse(approved.startedAt)).toBeLessThan(
    approved.steps[1].durationMs,
  );
});

const at = (name) => `\${{ args.run }}-${name}`;
const quoted = (step) => step.replace(/path: (.*) \}$/, 'path: "$1" }');
const reading = (name) => quoted(read(at(name)));
const writing = (name) => quoted(write(at(name)));

const LONG_TASK = `job:
  task: true
  steps:
    - ${reading('read')}
    - id: wrote
      ${writing('write')}
    - ${reading('after-write')}
    - transaction:
        connection: db
        steps:
          - id: booked
            sql: { connection: db, write: true, query: 'insert into ledger values (:run)', params: { run: '\${{ args.run }}' } }
    - ${reading('after-transaction')}
    - id: items
      each:
        in: [a, b]
        steps:
          - ${quoted(write(`${at('write')}-\${{ item }}`))}
          - ${quoted(read(`${at('after')}-\${{ item }}`))}
    - id: child
      call: { tool: shop/child, args: { run: '\${{ args.run }}' } }
    - idempotent: true
      ${writing('idempotent')}
  result: \${{ steps.wrote.body.name }} \${{ steps.booked.changes }} \${{ steps.items.length }} \${{ steps.child.text }}
child:
  steps:
    - id: inner
      ${writing('write-child')}
    - ${reading('after-child')}
  result: \${{ steps.inner.body.name }}`;
const POINTS = [
  'read',
  'write',
  'after-write',
  'after-transaction',
  'write-a',
  'after-a',
  'write-b',
  'after-b',
  'write-child',
  'after-child',
  'idempotent',
];

async function longTask() {
  const served = await killable(LONG_TASK, { top: '  db:\n    sqlite: ./shop.db\n', files: { 'shop.db': '' } });
  const db = new Database(join(served.dir, 'shop.db')).exec('create table ledger (run text)');
  const start = async (run) => (await served.task('tools/call', { name: 'job', arguments: { run } })).taskId;
  const repeatedWrites = () => {
    const writes = [
      ...served.seen.filter((name) => /^\w+-write/.test(name)),
      ...db.prepare('select run from ledger').pluck().all(),
    ];
    return writes.filter((name, index) => writes.indexOf(name) !== index);
  };
  return { ...served, start, repeatedWrites };
}
const rightResult = (run) => `${run}-write 1 2 ${run}-write-child`;

test('a task killed at each of its steps ends with the right result or as interrupted, and repeats no write', async () => {
  const { hold, start, restart, ended, repeatedWrites, records, seen } = await longTask();
  const held = POINTS.map((point, run) => hold(`${run}-${point}`));
  const tasks = await Promise.all(POINTS.map((_point, run) => start(run)));
  await Promise.all(held);
  await restart();
  for (const [run, point] of POINTS.entries()) {
    const { status, result } = await ended(tasks[run]);
    expect([point, status, textOf(result)]).toEqual([
      point,
      'completed',
      point.startsWith('write') ? expect.stringMatching(/outcome is unknown. It was not repeated/) : rightResult(run),
    ]);
  }
  expect(repeatedWrites()).toEqual([]);
  expect(seen.filter((name) => name === `${POINTS.length - 1}-read`)).toHaveLength(1);
  const all = await records();
  for (const [run, point] of POINTS.entries()) {
    const own = all.filter(({ request }) => request.params.arguments.run === run);
    const reachedChild = !point.startsWith('write') || point === 'write-child';
    const status = point.startsWith('write') ? 'interrupted' : 'ok';
    expect([point, ...own.map((record) => record.status)]).toEqual([point, status, ...(reachedChild ? [status] : [])]);
    if (status === 'ok') expect(own[0].steps.map((step) => step.status)).toEqual(new Array(13).fill('ok'));
  }
});

test('tasks killed again and again at no chosen moment repeat no write', async () => {
  const { start, restart, ended, repeatedWrites, seen } = await longTask();
  const tasks = [];
  for (let round = 0; round < 3; round++) {
    const target = seen.length + 60;
    tasks.push(...(await Promise.all(Array.from({ length: 15 }, (_, index) => start(round * 15 + index)))));
    await eventually(() => seen.length).toBeGreaterThan(target);
    await restart();
  }
  for (const [run, taskId] of tasks.entries()) {
    const { result } = await ended(taskId);
    expect(textOf(result)).toEqual(result.isError ? expect.stringContaining('outcome is unknown') : rightResult(run));
  }
  expect(repeatedWrites()).toEqual([]);
});

test('a shutdown lets the write in flight finish, and leaves the task for the next process', async () => {
  const { hold, start, restart, ended, repeatedWrites, address, seen } = await longTask();
  const held = hold('1-write');
  const taskId = await start(1);
  const release = await held;
  const restarting = restart('SIGTERM', () => expect(seen).toEqual(['1-read', '1-write']));
  await eventually(() =>
    fetch(new URL('/readyz', address)).then(
      ({ ok }) => ok,
      () => false,
    ),
  ).toBe(false);
  release();
  await restarting;
  expect([textOf((await ended(taskId)).result), repeatedWrites()]).toEqual([rightResult(1), []]);
});

test('a call that is no task and has asked nothing is not resumed', async () => {
  const { address, hold, restart, records, seen } = await killable(WRITE_ASK_WRITE);
  const held = hold('first');
  modern(address, 'tools/call', { name: 'refund' }).catch(() => {});
  await held;
  await restart();
  expect([(await records())[0].status, seen]).toEqual(['interrupted', ['first']]);
});

test('a state that was used before a kill is still refused after it', async () => {
  const { address, restart, seen } = await killable(WRITE_ASK_WRITE);
  const reply = { name: 'refund', ...answering(await modern(address, 'tools/call', { name: 'refund' }), yes()) };
  await modern(address, 'tools/call', reply);
  await restart();
  expect([(await modern(address, 'tools/call', reply)).rpcError.code, seen]).toEqual([-32602, ['first', 'second']]);
});
