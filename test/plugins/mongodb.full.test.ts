import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Decimal128, Long, MongoClient, ObjectId } from 'mongodb';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { serverStatuses } from '../../src/runtime/server-status.ts';
import { formatProblem } from '../../src/workflow/definition/problems.ts';
import { outsideEnv } from '../package/outside-env.ts';
import type { DatabaseServer } from '../support/database-server.ts';
import { startMongodb } from '../support/mongodb.ts';
import { runCli } from '../support/serve.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';

const EXAMPLE = packageFile('examples/patchbay-plugin-mongodb');
const ID = '65f0c0ffee0123456789abcd';
const installed = mkdtempSync(join(tmpdir(), 'patchbay-plugin-'));
let server: DatabaseServer;
let client: MongoClient;

async function packAndInstall() {
  const npm = (...args) => promisify(execFile)('npm', args, { cwd: installed, env: outsideEnv });
  writeFiles(installed, { 'package.json': '{}' });
  const [{ filename }] = JSON.parse((await npm('pack', '--json', EXAMPLE)).stdout);
  await npm('install', '--prefer-offline', '--no-audit', '--no-fund', `./${filename}`);
}

beforeAll(async () => {
  const starting = startMongodb().then((started) => {
    server = started;
  });
  await Promise.all([starting, packAndInstall()]);
  client = new MongoClient(server.url);
  await client
    .db()
    .collection('people')
    .insertMany([
      { name: 'Ada', team: 'a', salary: 10 },
      { name: 'Bo', team: 'a', salary: 20 },
      { name: '$salary', team: 'b', salary: 30 },
    ]);
}, 180_000);
afterAll(async () => {
  await client?.close();
  await server?.close();
  rmSync(installed, { recursive: true, force: true });
});

function workspaceWith(tools, settings = '') {
  const source = `connections:
  db: { mongodb: "\${{ env.URL }}" }
  rw: { mongodb: "\${{ env.URL }}", write: true }
tools:
${Object.entries(tools)
  .map(([name, step]) => `  ${name}:\n    steps:\n      - ${step.replace(/args\.\w+/g, '"${{ $& }}"')}\n`)
  .join('')}`;
  const dir = makeWorkspace({
    'patchbay.yaml': `plugins: [patchbay-plugin-mongodb]\n${settings}`,
    'servers/m.yaml': source,
    '.env': `URL=${server.url}?serverSelectionTimeoutMS=1500\n`,
  });
  symlinkSync(join(installed, 'node_modules'), join(dir, 'node_modules'));
  return dir;
}

async function toolOf(step, settings = '') {
  const { call } = await openWorkspace(workspaceWith({ t: step }, settings));
  return (args = {}) => call('m/t', args);
}

const namesIn = ({ data, text }) => data?.documents.map(({ name }) => name) ?? text;

test('it imports only public names, and needs no copy of Patchbay or Zod', () => {
  const sources = readdirSync(join(EXAMPLE, 'src')).map((name) => readFileSync(join(EXAMPLE, 'src', name), 'utf8'));
  const imported = [...sources.join().matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) => name);
  expect(new Set(imported.filter((name) => !name.startsWith('./')))).toEqual(
    new Set(['patchbay-mcp', 'zod', 'mongodb', 'node:timers/promises']),
  );
  expect(readdirSync(join(installed, 'node_modules')).filter((name) => /^(patchbay-mcp|zod)$/.test(name))).toEqual([]);
});

test('long numbers, ObjectIds and dates survive a round trip through the command', async () => {
  const cwd = workspaceWith({
    put: 'insert: { connection: rw, collection: exact, documents: [args.document] }',
    get: 'find: { connection: db, collection: exact, filter: { _id: args.id, long: args.long } }',
  });
  const document = `{"_id":{"$oid":"${ID}"},"long":{"$numberLong":"9223372036854775807"},"mid":5000000000,"at":{"$date":"2026-01-31T09:00:00.123Z"},"old":{"$date":{"$numberLong":"-1000"}},"price":{"$numberDecimal":"19.90"},"list":[1.5,null,"纽约"]}`;
  const put = await runCli(['call', 'm/put', `{"document":${document}}`], { cwd });
  expect(JSON.parse(put.stdout || JSON.stringify(put))).toEqual({ ids: [{ $oid: ID }] });
  expect(await client.db().collection('exact').findOne({}, { promoteLongs: false })).toMatchObject({
    _id: new ObjectId(ID),
    long: Long.MAX_VALUE,
    mid: Long.fromNumber(5e9),
    at: new Date('2026-01-31T09:00:00.123Z'),
    price: Decimal128.fromString('19.90'),
  });
  const got = await runCli(['call', 'm/get', `{"id":{"$oid":"${ID}"},"long":9223372036854775807}`], { cwd });
  expect(got.stdout.replace(/\s/g, '')).toBe(`{"documents":[${document}],"more":false}`);
});

test("the README's example works", async () => {
  const [, source] = /```yaml\n(.*?)```/s.exec(readFileSync(join(EXAMPLE, 'README.md'), 'utf8'));
  const dir = workspaceWith({});
  writeFiles(dir, { 'servers/m.yaml': source });
  const orders = [1, 2, 3].map((day) => ({
    name: day,
    email: 'a@example.com',
    placed: new Date(Date.UTC(2026, 0, day)),
  }));
  await client.db().collection('orders').insertMany(orders);
  const { call, runtime } = await openWorkspace(dir, { env: { SHOP_MONGODB_URL: server.url } });
  expect(namesIn(await call('m/orders_since', { email: 'a@example.com', since: '2026-01-02' }))).toEqual([3, 2]);
  expect(await runtime.catalog.servers.get('m').definition.connections[0].get().test()).toContain(
    'Connected to first.',
  );
});

test("a caller's value cannot become an operator or a field, or drop a condition", async () => {
  const find = await toolOf('find: { connection: db, collection: people, filter: { name: args.v } }');
  expect(namesIn(await find({ v: 'Ada' }))).toEqual(['Ada']);
  expect(namesIn(await find({ v: '$salary' }))).toEqual(['$salary']);
  expect((await find({ v: { $ne: null } })).text).toContain('filter.name cannot hold "$ne"');
  expect((await find({ v: { $oid: ID, $ne: null } })).text).toContain('cannot hold "$oid"');
  expect((await find({ v: { $date: { $ne: null } } })).text).toContain('MongoDB cannot hold');
  expect((await find({ v: { $date: '2026-02-30' } })).text).toContain('write a date as');
  expect((await find({})).text).toContain('filter.name has no value');

  const aggregate = await toolOf(
    'aggregate: { connection: db, collection: people, pipeline: [{ $match: { team: args.team } }, { $project: { name: args.v, note: { $literal: args.note } } }] }',
  );
  expect((await aggregate({ team: 'b', v: 'x', note: '$5' })).data.documents).toMatchObject([
    { name: 'x', note: '$5' },
  ]);
  expect((await aggregate({ team: 'b', v: ['$salary'], note: '' })).text).toContain('cannot start with $');
  const whole = await toolOf('aggregate: { connection: rw, collection: people, pipeline: args.v }');
  expect((await whole({ v: [{ $out: 'people' }] })).text).toContain('cannot hold "$out"');

  const dir = workspaceWith({
    t: 'find: { connection: db, collection: people, filter: { $where: args.v, args.k: 1 } }',
  });
  const { problems } = await openWorkspace(dir, { allowProblems: true });
  expect(problems().map(formatProblem).join()).toMatch(/cannot go into JavaScript.*A key cannot hold/);
});

test.each([
  ['inserted', 'insert: { connection: NAME, collection: inserted, documents: [{ a: 1 }] }'],
  ['out', 'aggregate: { connection: NAME, collection: people, pipeline: [{ $out: out }] }'],
  ['merged', 'aggregate: { connection: NAME, collection: people, pipeline: [{ $merge: { into: merged } }] }'],
])('only a connection that says write can make "%s"', async (collection, step) => {
  const { call, runtime } = await openWorkspace(
    workspaceWith({ db: step.replace('NAME', 'db'), rw: step.replace('NAME', 'rw') }),
  );
  const count = () => client.db().collection(collection).countDocuments();
  expect((await call('m/db')).text).toContain('The connection "db" only reads.');
  expect(await count()).toBe(0);
  expect((await call('m/rw')).status).toBe('ok');
  expect(await count()).toBeGreaterThan(0);
  expect(runtime.catalog.composition.find('m/rw').listing.annotations.readOnlyHint).not.toBe(true);
});

test('results are bounded, and say so', async () => {
  const find = await toolOf('find: { connection: db, collection: people, sort: { salary: -1 }, limit: args.n }');
  expect((await find({ n: 2 })).data).toMatchObject({ documents: [{ salary: 30 }, { salary: 20 }], more: true });
  expect((await find({ n: 3 })).data.more).toBe(false);
  expect((await find({ n: 1e6 })).text).toContain('"limit" is not valid');
  const all = 'aggregate: { connection: db, collection: people, pipeline: [], limit: 2 }';
  expect((await (await toolOf(all))()).data.more).toBe(true);
  expect((await (await toolOf(all, 'limits: { reply: 0.1KB }'))()).error.code).toBe('limit_exceeded');
});

test('an insert that stops part-way says how far it got', async () => {
  const insert = await toolOf('insert: { connection: rw, collection: unique, documents: args.v }');
  expect((await insert({ v: [{ _id: 1 }, { _id: 1 }] })).text).toMatch(
    /first 1 of 2 documents were inserted.*duplicate key/,
  );
  const { text } = await insert({ v: [{ _id: 1 }] });
  expect(text).toContain('duplicate key');
  expect(text).not.toContain('calling again');
});

test('a server that is killed shows in health, and is used again when it is back', async () => {
  const dir = workspaceWith({
    t: '{ find: { connection: db, collection: none }, retry: false }',
    w: '{ insert: { connection: rw, collection: later, documents: [{}] }, retry: false }',
  });
  const { call, runtime } = await openWorkspace(dir);
  const status = () => serverStatuses(runtime, '').find(({ id }) => id === 'm').health.status;
  const both = () => Promise.all(['m/t', 'm/w'].map(async (tool) => (await call(tool)).error?.code));
  expect(await both()).toEqual([undefined, undefined]);
  const stopping = server.stop();
  // With the thread held, the sockets close in the same turn in which the next calls begin.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700);
  await stopping;
  expect(await both()).toEqual(['connection_failed', 'connection_failed']);
  expect(status()).toBe('down');
  await server.start();
  await expect.poll(both, { timeout: 20_000 }).toEqual([undefined, undefined]);
  expect(status()).not.toBe('down');
}, 90_000);
