import { setTimeout as sleep } from 'node:timers/promises';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { ElicitRequestSchema, ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { ASKS, modern, TASKS } from '../durable/harness.ts';
import { bearer, connect, post, toolCall } from '../support/serve.ts';
import { startCluster } from './cluster.ts';
import { PATIENT, textOf } from './upstream.ts';

const A_MINUTE = { timeout: 60_000, interval: 250 };

/** Clients of each era call and write, and one starts tasks, each with a pause that bounds the load. */
async function startLoad({ address, key }) {
  const load = { answered: [], failures: [], tasks: [] };
  let running = true;
  const repeat = async (name, pauseMs, attempt) => {
    for (let count = 0; running; count++) {
      await attempt(`${name}-${count}`, count).catch((error) => load.failures.push(`${name}: ${error.message}`));
      await sleep(pauseMs);
    }
  };
  const loops = [];
  for (const [at, era] of ['modern', 'legacy', 'old', 'modern', 'old'].entries()) {
    const client = await connect(address, { era, key });
    loops.push(
      repeat(`${era}${at}`, 20, async (id, count) => {
        const { content } = await client.callTool({ name: count % 2 ? 'write' : 'echo', arguments: { id } });
        if (content[0].text !== id) throw new Error(content[0].text);
        load.answered.push(id);
      }),
    );
  }
  loops.push(
    repeat('task', 300, async (id) => {
      const reply = await modern(
        address,
        'tools/call',
        { name: 'job', arguments: { id } },
        { key, capabilities: TASKS },
      );
      if (!reply.taskId) throw new Error(JSON.stringify(reply));
      load.tasks.push({ id, taskId: reply.taskId });
    }),
  );
  const stop = async () => {
    running = false;
    await Promise.all(loops);
  };
  onTestFinished(stop);
  const goesOn = async () => {
    const [calls, tasks] = [load.answered.length + 60, load.tasks.length + 3];
    await expect.poll(() => load.answered.length > calls && load.tasks.length > tasks, PATIENT).toBe(true);
  };
  return { ...load, stop, goesOn };
}

test('under load, replicas come through a rolling restart, a kill and a database restart', async () => {
  const cluster = await startCluster();
  const { address, key, postgres, upstream, replicas } = cluster;
  const ask = (method, params) => modern(address, method, params, { key, capabilities: TASKS });
  const load = await startLoad(cluster);
  await load.goesOn();

  for (const at of [0, 1]) {
    expect(await replicas[at].stop()).toBe(0);
    await cluster.startAgain(at);
    await load.goesOn();
  }
  expect(load.failures).toEqual([]);
  const tasksBeforeTheKill = load.tasks.length;
  await expect
    .poll(() => ask('tasks/get', { taskId: load.tasks[tasksBeforeTheKill - 1].taskId }), PATIENT)
    .toMatchObject({ status: 'completed' });

  // The replica that is killed is the one that has this task.
  const held = await ask('tools/call', { name: 'held_job' });
  await expect.poll(() => upstream.at('/held'), PATIENT).toHaveLength(1);
  const [{ owner }] = await postgres.query(
    "select durable_runs.owner from patchbay.durable_runs join patchbay.runs using (id) where tool = 'held_job'",
  );
  const oldestFirst = await postgres.query('select tag from patchbay.processes order by connected_at');
  const victim = oldestFirst.findIndex(({ tag }) => tag === owner);
  await replicas[victim].stop('SIGKILL');
  await cluster.startAgain(victim);
  await expect.poll(() => upstream.at('/held'), A_MINUTE).toHaveLength(2);
  await load.goesOn();

  await postgres.stop();
  await expect.poll(cluster.readiness, PATIENT).toEqual([503, 503]);
  const refused = await post(address, toolCall('write', { id: 'while-down' }), bearer(key));
  expect(JSON.stringify(refused.body)).toMatch(/was not run.*could not reach its database/);
  await postgres.start();
  await expect.poll(cluster.readiness, PATIENT).toEqual([200, 200]);
  await load.goesOn();
  await load.stop();
  upstream.release();

  const unfinished = "select id, tool from patchbay.runs where status in ('running', 'waiting')";
  await expect.poll(() => postgres.query(unfinished), A_MINUTE).toEqual([]);
  const ended = async ({ taskId }) => {
    await expect.poll(() => ask('tasks/get', { taskId }), PATIENT).toMatchObject({ status: 'completed' });
    return (await ask('tasks/get', { taskId })).result.content[0].text;
  };
  expect(await ended(held)).toBe('released');
  const writes = upstream.at('/write').map(({ id }) => id);
  for (const [at, task] of load.tasks.entries()) {
    const text = await ended(task);
    // Only a kill in the middle of a write can end a task without its result.
    if (at >= tasksBeforeTheKill && text.includes('outcome is unknown')) continue;
    expect([text, writes.includes(`${task.id}-ended`)]).toEqual([task.id, true]);
  }
  expect(writes.filter((id, at) => writes.indexOf(id) !== at)).toEqual([]);
  expect(writes).not.toContain('while-down');
  const records = await cluster.records();
  const recorded = (wanted) => new Set(records.filter(wanted).map(({ request }) => request.params.arguments?.id));
  const [succeeded, all] = [recorded(({ status }) => status === 'ok'), recorded(() => true)];
  expect(load.answered.filter((id) => !succeeded.has(id))).toEqual([]);
  expect(writes.filter((id) => id !== 'held-job' && !all.has(id.replace(/-(begun|ended)$/, '')))).toEqual([]);
  for (const replica of replicas) expect(replica.output()).toContain('Calls can be recorded again.');
  expect(await Promise.all(replicas.map((replica) => replica.stop()))).toEqual([0, 0]);
}, 240_000);

test('through nginx, everything works wherever a request lands', async () => {
  const { url, address, key, upstream, postgres } = await startCluster();
  const headers = { ...bearer(key), Accept: 'application/json, text/event-stream' };
  const plain = await post(address, toolCall('echo', { id: 'x'.repeat(5000) }), headers);
  expect([plain.headers.get('content-type'), plain.headers.get('content-encoding')]).toEqual([
    'application/json',
    'gzip',
  ]);
  expect(textOf(plain)).toHaveLength(5000);

  const oldest = new OldClient({ name: 'sse', version: '1' }, { capabilities: ASKS });
  await oldest.connect(new SSEClientTransport(new URL(address), { requestInit: { headers: bearer(key) } }));
  onTestFinished(() => oldest.close());
  const [newest, old] = await Promise.all(
    ['modern', 'old'].map((era) => connect(address, { era, key, capabilities: ASKS })),
  );
  const agree = () => ({ action: 'accept', content: {} });
  newest.setRequestHandler('elicitation/create', agree);
  let listChanges = 0;
  for (const client of [old, oldest]) {
    client.setRequestHandler(ElicitRequestSchema, agree);
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => void listChanges++);
  }

  for (const client of [newest, old, oldest]) {
    const call = (params, options) =>
      client === newest ? client.callTool(params, options) : client.callTool(params, undefined, options);
    const id = 'y'.repeat(20_000);
    // Twice each, so that round robin reaches both replicas.
    for (const name of ['echo', 'echo', 'asking', 'asking'])
      expect((await call({ name, arguments: { id } })).content[0].text).toBe(name === 'echo' ? id : 'agreed');
    // The upstream never answers, so the progress cannot have waited in a buffer for the result.
    const stop = new AbortController();
    await expect(
      call({ name: 'slow' }, { signal: stop.signal, onprogress: () => stop.abort('enough') }),
    ).rejects.toThrow('enough');
  }
  const slow = () => postgres.query("select status from patchbay.runs where tool = 'slow'");
  await expect.poll(slow, PATIENT).toEqual(Array(3).fill({ status: 'cancelled' }));
  upstream.release();

  const yaml = { ...bearer(key), 'Content-Type': 'application/yaml' };
  const body = 'tools: { few: { result: ok, rateLimit: { calls: 3, per: 1h } } }';
  expect((await fetch(`${url}/api/servers/shop`, { method: 'PUT', headers: yaml, body })).ok).toBe(true);
  await expect.poll(() => listChanges, PATIENT).toBe(2);
  for (let count = 0; count < 4; count++)
    await expect.poll(async () => (await old.listTools()).tools.length, PATIENT).toBe(1);
  const answers = [];
  for (let count = 0; count < 6; count++) answers.push(textOf(await post(address, toolCall('few'), bearer(key))));
  expect(answers.filter((text) => text === 'ok')).toHaveLength(3);
}, 120_000);
