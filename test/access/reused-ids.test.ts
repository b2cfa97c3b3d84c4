import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { saveImported } from '../../src/authoring/importers/save-imported.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { serviceGrants } from '../../src/services/oauth/grant-store.ts';
import { upstream } from '../http/upstream.ts';
import { bearer, post, runCli, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';
import { callWith, HandClient, signedIn, WHOAMI } from './visitor.ts';

const DOCUMENT = JSON.stringify({
  openapi: '3.0.0',
  info: { title: 'Shop', version: '1' },
  security: [{ key: [] }],
  components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
  paths: { '/me': { get: { operationId: 'me', responses: {} } } },
});
const SHOP = '/s/shop/mcp';
const ANOTHER = `name: Another\n${WHOAMI}`;
const fileOf = (dir) => join(dir, 'servers/shop.yaml');

async function givenAccess() {
  const served = await serveWorkspace({ 'servers/shop.yaml': WHOAMI, 'servers/shop-two.yaml': WHOAMI });
  const { keys } = served.runtime.access;
  const client = await HandClient.register(await signedIn(served, 'ana@example.com'));
  const credentials = {
    only: await keys.create('only', { allow: ['shop/*'] }),
    both: await keys.create('both', { allow: ['shop/whoami', 'shop-two/*'] }),
    every: await keys.create('every', { allow: ['*/whoami'] }),
    token: (await client.tokens(SHOP)).access_token,
    neighbour: (await client.tokens('/s/shop-two/mcp')).access_token,
  };
  const grants = serviceGrants('shop', 'https://shop.invalid/mcp', served.runtime);
  await grants.change(async (grant) => Object.assign(grant, { tokens: { access_token: 'theirs' } }));
  async function whoReaches(path) {
    const names = [];
    for (const [name, credential] of Object.entries(credentials))
      if ((await callWith(served.url + path, credential)).body.result?.structuredContent) names.push(name);
    return names;
  }
  return { ...served, grants, whoReaches };
}

const byHand =
  (source) =>
  async ({ dir, runtime }) => {
    rmSync(fileOf(dir));
    await runtime.refresh();
    writeFiles(dir, { 'servers/shop.yaml': source });
    await runtime.refresh();
  };
async function inConsole({ runtime }) {
  await new Publisher(runtime).remove('shop', { identity: localIdentity() });
  await new Publisher(runtime).save('shop', ANOTHER, { identity: localIdentity() });
}

test.each([
  ['by hand', byHand(ANOTHER)],
  ['in the console', inConsole],
])('a new server under a deleted id inherits no key, client or sign-in: %s', async (_how, replace) => {
  const served = await givenAccess();
  expect(await served.whoReaches(SHOP)).toEqual(['only', 'both', 'every', 'token']);
  await replace(served);
  expect(await served.whoReaches(SHOP)).toEqual(['every']);
  expect(await served.whoReaches('/s/shop-two/mcp')).toEqual(['both', 'every', 'neighbour']);
  expect(await served.grants.read()).toEqual({});
});

test('a file that is put back as it was keeps them', async () => {
  const served = await givenAccess();
  await byHand(WHOAMI)(served);
  expect(await served.whoReaches(SHOP)).toEqual(['only', 'both', 'every', 'token']);
  expect((await served.grants.read()).tokens).toBeDefined();
});

async function importedByCommand() {
  const [first, second] = [await upstream(), await upstream()];
  const dir = makeWorkspace({ 'spec.json': DOCUMENT });
  const run = (...args) => runCli(args, { cwd: dir });
  const importFrom = (api, ...more) =>
    run('import', 'openapi', 'spec.json', '--id', 'shop', '--base-url', api.url, ...more);
  await importFrom(first);
  const [, name] = /^(\w+)=$/m.exec(readFileSync(join(dir, '.env'), 'utf8'));
  writeFiles(dir, { '.env': `SHOP_URL=${first.url}\n${name}=first-secret\n` });
  return { first, second, dir, name, run, importFrom };
}

test.each([
  ['deleted', []],
  ['overwritten', ['--force']],
])('an import is not given the secret of a server that was %s, even if that never ran', async (how, options) => {
  const { second, dir, name, importFrom } = await importedByCommand();
  if (how === 'deleted') rmSync(fileOf(dir));
  expect((await importFrom(second, ...options)).stdout).toContain(`${name} is the secret of an earlier server`);
  const { call, runtime } = await openWorkspace(dir);
  await call('shop/me');
  expect(JSON.stringify(second.requests.map(({ headers }) => headers))).not.toContain('first-secret');
  expect(runtime.env[name]).toBe('first-secret');

  await runtime.workspace.setSecrets({ [`${name}_2`]: 'second-secret' });
  await importFrom(second, '--force');
  await runtime.refresh();
  await call('shop/me');
  expect(second.requests.at(-1).headers.authorization).toBe('Bearer second-secret');
});

test('an import notices a deletion that no process saw, and a key made after it works', async () => {
  const { second, dir, name, run, importFrom } = await importedByCommand();
  const before = await openWorkspace(dir);
  const old = await before.runtime.access.keys.create('old', { allow: ['shop/*'] });
  await before.runtime.close();
  rmSync(fileOf(dir));
  expect((await importFrom(second)).stdout).toContain('the key "old", which reached nothing else, was revoked');
  appendFileSync(join(dir, '.env'), `${name}_2=second-secret\n`);
  const [fresh] = /pb_[\w-]+/.exec((await run('keys', 'create', 'new', '--allow', 'shop/*')).stdout);
  const { url } = await serveWorkspace(dir);
  const statusWith = async (key) => (await callWith(url + SHOP, key, 'me')).status;
  expect([await statusWith(old), await statusWith(fresh)]).toEqual([401, 200]);
});

test('an import over a file keeps its keys for the same API, and ends them for another', async () => {
  const { first, second, dir, name, importFrom } = await importedByCommand();
  const { url, runtime } = await serveWorkspace(dir);
  const old = await runtime.access.keys.create('old', { allow: ['shop/*'] });
  const statusWith = async (key) => {
    await runtime.refresh();
    return (await callWith(url + SHOP, key, 'me')).status;
  };
  expect((await importFrom(first, '--force')).stdout).not.toContain('the key');
  expect(await statusWith(old)).toBe(200);

  expect((await importFrom(second, '--force')).stdout).toContain('"old", which reached nothing else, was revoked');
  appendFileSync(join(dir, '.env'), `${name}_2=second-secret\n`);
  expect(await statusWith(old)).toBe(401);
  expect(await statusWith(await runtime.access.keys.create('new', { allow: ['shop/*'] }))).toBe(200);
});

/** A second process that imports another API over the served shop, whose key the first process has verified. */
async function aboutToReplace() {
  const { second, dir } = await importedByCommand();
  const served = await serveWorkspace(dir);
  const old = await served.runtime.access.keys.create('old', { allow: ['shop/*'] });
  const status = async () => (await callWith(served.url + SHOP, old, 'me')).status;
  expect(await status()).toBe(200);
  const { workspace, store } = (await openWorkspace(dir)).runtime;
  const source = readFileSync(fileOf(dir), 'utf8');
  const imported = { servers: [{ id: 'shop', source }], secrets: { SHOP_URL: second.url }, notes: [], skipped: [] };
  const replace = () => saveImported({ workspace, store }, imported, { identity: localIdentity(), overwrite: true });
  return { workspace, status, replace };
}

test('old keys are refused by every process before another API is written over a file', async () => {
  const { workspace, status, replace } = await aboutToReplace();
  const write = workspace.writeServer.bind(workspace);
  const atWrite = [];
  vi.spyOn(workspace, 'writeServer').mockImplementation(async (...args) => {
    atWrite.push(await status());
    return write(...args);
  });
  await replace();
  expect(atWrite).toEqual([401]);
});

test('an import that then cannot write says which keys it has revoked', async () => {
  const { workspace, replace } = await aboutToReplace();
  vi.spyOn(workspace, 'writeServer').mockRejectedValue(new Error('The disk is full.'));
  await expect(replace()).rejects.toThrow(/Nothing was imported.*"old", which reached nothing else, was revoked/);
});

test("the console's import uses a variable that was set for it, but not one that a deleted server read", async () => {
  const { name, first, second } = await importedByCommand();
  const { url, key, runtime, call } = await serveWorkspace({}, { env: { [name]: 'first-secret' } });
  const importFrom = (api) =>
    post(
      `${url}/api/imports`,
      { from: { kind: 'openapi', id: 'shop', document: DOCUMENT, baseUrl: api.url } },
      bearer(key),
    );
  await importFrom(first);
  await call('shop/me');
  expect(first.requests[0].headers.authorization).toBe('Bearer first-secret');
  await new Publisher(runtime).remove('shop', { identity: localIdentity() });
  expect((await importFrom(second)).status).toBe(200);
  await call('shop/me');
  expect(JSON.stringify(second.requests.map(({ headers }) => headers))).not.toContain('first-secret');
});

const leadingTo = (host, tool) =>
  `connections: { api: { http: "https://${host}.invalid" } }\ntools: { ${tool}: { result: 1 } }`;

test.each([
  ['another API ends them', leadingTo('payroll', 'salaries'), 'salaries', 401],
  ['a folder ends them', 'resources: { all: { folder: ./servers } }\ntools: { t: { result: 1 } }', 't', 401],
  ['a new address keeps them', leadingTo('moved', 'orders'), 'orders', 200],
  ['new tools keep them', leadingTo('shop', 'invoices'), 'invoices', 200],
])(
  'a file that is overwritten, while nothing runs or while it serves: %s',
  async (_what, source, tool, status) => {
    for (const isStopped of [true, false]) {
      let served = await serveWorkspace({ 'servers/shop.yaml': leadingTo('shop', 'orders') });
      const { dir } = served;
      const old = await served.runtime.access.keys.create('old', { allow: ['shop/*'] });
      if (isStopped) await served.runtime.close();
      writeFiles(dir, { 'servers/shop.yaml': source });
      const fresh = (await runCli(['keys', 'create', 'new', '--allow', 'shop/*'], { cwd: dir })).stdout.trim();
      if (isStopped) served = await serveWorkspace(dir);
      await served.runtime.refresh();
      const statusWith = async (key) => (await callWith(served.url + SHOP, key, tool)).status;
      expect([await statusWith(old), await statusWith(fresh)]).toEqual([status, 200]);
    }
  },
  30_000,
);
