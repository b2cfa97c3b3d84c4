import { describe, expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Cancellation } from '../../src/base/cancellation.ts';
import { PatchbayError } from '../../src/base/errors.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { eventually, host, plain } from './hosting.ts';
import { UPSTREAMS } from './upstreams.ts';

describe.each(UPSTREAMS)('a %s service', (_name, start, revision) => {
  test('passes on calls, progress, cancellation, list changes and resource updates', async () => {
    const { use, names, hosted, runtime, health } = await host(await start());
    expect(health().status).toBe('healthy');
    expect(hosted().connection.client.getNegotiatedProtocolVersion()).toBe(revision);
    expect(runtime.catalog.servers.get('up').instructions).toBe('Be brief.');

    const echoed = await use('echo', { city: '北京' });
    expect(echoed.result).toEqual({ content: [{ type: 'text', text: '{"city":"北京"}' }] });
    expect(echoed.record.steps).toMatchObject([{ kind: 'service', status: 'ok', input: { city: '北京' } }]);

    const progress = [];
    await use('count', {}, { peer: { progress: (update) => progress.push(update) } });
    expect(progress).toMatchObject([1, 2].map((figure) => ({ progress: figure, total: 2 })));

    const cancellation = new Cancellation();
    const cancel = () => cancellation.cancel(new PatchbayError('cancelled', 'Enough.'));
    expect((await use('hang', {}, { cancellation, peer: { progress: cancel } })).status).toBe('cancelled');
    await eventually(async () => (await use('cancelled')).text).toBe('1');

    const changed = [];
    runtime.catalog.events.on('changed', (id) => changed.push(id));
    await use('add_tool', { name: 'fresh' });
    await eventually(names).toContain('fresh');
    expect(changed).toEqual(['up']);

    const [resources] = runtime.catalog.endpoint('up').resources(localIdentity());
    expect(await resources.list()).toEqual([{ uri: 'note://one', name: 'one' }]);
    expect(await resources.templates()).toEqual([]);
    const updated = [];
    runtime.catalog.events.on('resourceUpdated', (...update) => updated.push(update));
    hosted().watchResource('note://one');
    for (const _pass of ['before a restart', 'after it']) {
      updated.length = 0;
      await eventually(() => use('touch', { uri: 'note://one' }).then(() => updated[0])).toEqual(['up', 'note://one']);
      await runtime.store.bus.publish('service-restart', 'up');
    }
  });
});

test.each([
  ['modern', 'legacy HTTP'],
  ['legacy', 'modern HTTP'],
])('a %s client hears of changes at a %s service', async (era, upstream) => {
  const service = await UPSTREAMS.find(([name]) => name === upstream)[1]();
  const { url, key, use } = await host(service, { open: serveWorkspace });
  const client = await connect(`${url}/s/up/mcp`, { era, key });
  const heard = new Set();
  for (const method of ['notifications/tools/list_changed', 'notifications/resources/updated'])
    client.setNotificationHandler(method, () => void heard.add(method));
  const uri = 'note://one';
  if (era === 'modern') await client.listen({ toolsListChanged: true, resourceSubscriptions: [uri] });
  else await client.subscribeResource({ uri });
  await eventually(() => use('touch', { uri }).then(() => heard.size)).toBe(1);
  await use('add_tool', { name: 'fresh' });
  await eventually(() => heard.size).toBe(2);
});

const listOf = (...tools) => plain({ pages: { first: { tools } } });
const named = (name, more = {}) => ({ name, inputSchema: { type: 'object' }, ...more });

describe('tools', () => {
  test('get safe, unique, stable names that map back, with the original as the title', async () => {
    const originals = ['crm.find', 'crm_find', 'Temperature query', '查天气', 'x'.repeat(70)];
    const { hosted, use, names } = await host(listOf(...originals.map((name) => named(name))));
    expect(new Set(names()).size).toBe(5);
    for (const [index, { name, listing }] of hosted().tools.entries()) {
      expect(name).toMatch(/^[A-Za-z0-9_-]{1,64}$/);
      expect(listing.title ?? name).toBe(originals[index]);
      for (const asked of [name, originals[index]])
        expect(JSON.parse((await use(asked)).text).name).toBe(originals[index]);
    }
    const reversed = await host(listOf(...originals.toReversed().map((name) => named(name))));
    expect(reversed.names().toReversed()).toEqual(names());
  });

  test('keep every field but those about the upstream connection', async () => {
    const kept = { title: 'T', icons: [{ src: 'data:,' }], _meta: { 'acme/ui': 1 }, novel: true };
    const { hosted, use } = await host(
      listOf(named('raw', { ...kept, description: null, execution: { taskSupport: 'optional' } })),
    );
    expect(hosted().tools[0].listing).toEqual(named('raw', kept));
    const result = { content: [{ type: 'image', data: 'AA==', mimeType: 'image/png' }], structuredContent: { n: 1 } };
    const _meta = { 'io.modelcontextprotocol/serverInfo': { name: 'plain' }, 'acme/cost': 2 };
    const outcome = await use('raw', { result: { ...result, resultType: 'complete', _meta } });
    expect(outcome.result).toEqual({ ...result, _meta: { 'acme/cost': 2 } });
    expect((await use('raw', { result: { content: 'text' } })).text).toContain('not a list of blocks');
  });

  test('have their arguments checked but not changed, unless the schema is unusable', async () => {
    const properties = { n: { type: 'integer' }, note: { type: 'string', default: null } };
    const service = listOf(
      named('echo', { inputSchema: { type: 'object', properties } }),
      named('odd', { inputSchema: { type: 'object', properties: { a: { $ref: '#/nowhere' } } } }),
    );
    const { use } = await host(service);
    expect((await use('echo', { n: 7 })).text).toBe('{"n":7}');
    expect((await use('echo', { n: '7' })).text).toContain('"n" must be integer');
    expect((await use('odd', { a: 1 })).status).toBe('ok');
  });

  test("record the service's errors", async () => {
    const { use } = await host(plain());
    const refused = await use('refuse', { code: -32000 });
    expect(refused.record).toMatchObject({ status: 'error', error: { details: { rpcCode: -32000 } } });
    expect(refused.text).toContain('Refused on purpose.');
    expect((await use('refuse', { code: -32602 })).error.code).toBe('invalid_arguments');
    const result = { content: [{ type: 'text', text: 'No.' }], isError: true };
    expect(await use('raw', { result })).toMatchObject({ status: 'error', result });
  });
});

describe('a list that pages oddly', () => {
  const page = (name, nextCursor) => ({ tools: [named(name)], nextCursor });

  test.each([
    ['an empty page', { first: page('a', '2'), 2: { tools: [], nextCursor: '3' }, 3: page('b', null) }, undefined],
    ['an empty cursor that leads on', { first: page('a', ''), '': page('b') }, undefined],
    ['an empty cursor for the end', { first: page('a', '2'), 2: page('b', ''), '': page('b', '') }, undefined],
    ['a repeated entry', { first: page('a', '2'), 2: page('a', '3'), 3: page('b') }, undefined],
    ['a circle', { first: page('a', '2'), 2: page('b', 'first') }, 'go round in a circle'],
    ['a page that fails', { first: page('a', '2'), 2: page('b', 'gone') }, 'Page 3 of tools/list failed'],
    ['a nameless entry', { first: { tools: [named('a'), {}, null, named('b')] } }, 'has no "name"'],
    ['an invalid entry', { first: { tools: [named('a'), named('c', { title: 7 }), named('b')] } }, '"c" was left out'],
  ])('with %s gives every tool', async (_name, pages, fault) => {
    const { names, health } = await host(plain({ pages }));
    expect(names()).toEqual(['a', 'b']);
    expect(health()).toMatchObject(
      fault ? { status: 'degraded', lastError: expect.stringContaining(fault) } : { status: 'healthy' },
    );
  });

  test('without end is cut, and says so', async () => {
    const { names, health } = await host(plain({ endless: true }));
    expect(names()).toHaveLength(1000);
    expect(health().lastError).toContain('do not end');
  });
});
