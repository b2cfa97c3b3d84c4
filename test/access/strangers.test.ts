import { expect, test } from 'vitest';
import { MOST_FOR_STRANGERS, OAuthItems } from '../../src/access/oauth/items.ts';
import { serveWorkspace } from '../support/serve.ts';
import { callWith, HandClient, REDIRECT, signedIn, Visitor, WHOAMI } from './visitor.ts';

const SHOP = '/s/shop/mcp';
const FILES = { 'servers/shop.yaml': WHOAMI, 'patchbay.yaml': 'trustedProxies: 1' };
const rowsOf = ({ store }, kind) => store.db.selectFrom('oauth_items').selectAll().where('kind', '=', kind).execute();

test('large registrations and requests store nothing, and a real client at the same address still connects', async () => {
  const served = await serveWorkspace(FILES);
  const stranger = new Visitor(served.url);
  const large = { redirect_uris: [REDIRECT], client_name: 'x'.repeat(55_000) };
  for (let count = 0; count < 300; count++) {
    const { status, body } = await stranger.send('POST', '/oauth/register', large);
    expect([status, body.error]).toEqual([400, 'invalid_client_metadata']);
  }
  const body = new Blob([JSON.stringify(large)]).stream();
  const headers = { 'content-type': 'application/json' };
  expect((await fetch(`${served.url}/oauth/register`, { method: 'POST', headers, body, duplex: 'half' })).status).toBe(
    400,
  );
  expect(await rowsOf(served.runtime, 'Client')).toEqual([]);

  const client = await HandClient.register(await signedIn(served, 'ana@example.com'));
  expect((await client.authorize(SHOP, { state: 'x'.repeat(9000) })).location).toContain('error=invalid_request');
  expect(await rowsOf(served.runtime, 'Interaction')).toEqual([]);
  expect((await callWith(served.url + SHOP, (await client.tokens(SHOP)).access_token)).status).toBe(200);
});

test('a flood pushes out only its own registrations and requests', async () => {
  const served = await serveWorkspace(FILES);
  const visitor = await signedIn(served, 'ana@example.com');
  const [connected, midway] = [await HandClient.register(visitor), await HandClient.register(visitor)];
  const { refresh_token } = await connected.tokens(SHOP);
  const asked = await midway.authorize(SHOP);

  const items = new OAuthItems(served.runtime.store);
  for (const kind of ['Client', 'Interaction'])
    for (let count = 0; count < MOST_FOR_STRANGERS; count++)
      await items.save(kind, `${count}`, {}, 86_400_000, '192.0.2.1');
  for (const from of ['192.0.2.1', '192.0.2.2']) {
    const registration = { redirect_uris: [REDIRECT] };
    const { status } = await new Visitor(served.url).send('POST', '/oauth/register', registration, {
      'x-forwarded-for': from,
    });
    expect(status).toBe(201);
  }
  expect(await rowsOf(served.runtime, 'Client')).toHaveLength(MOST_FOR_STRANGERS + 1);
  expect(await rowsOf(served.runtime, 'Interaction')).toHaveLength(MOST_FOR_STRANGERS);

  expect((await connected.refresh(refresh_token)).status).toBe(200);
  expect((await visitor.send('POST', `${asked.location}/answer`, { allow: true })).status).toBe(200);
});

test('an address that has used up its tries at signing in makes no more counters', async () => {
  const served = await serveWorkspace(FILES);
  const visitor = await signedIn(served, 'ana@example.com');
  const from = { 'x-forwarded-for': '192.0.2.1' };
  const counters = await served.runtime.access.counters();
  const periodMs = 15 * 60_000;
  for (let count = 0; count < 50; count++) await counters.take('from 192.0.2.1', { count: 50, periodMs });
  for (let count = 0; count < 6; count++) expect((await visitor.signIn('bo@example.com', 'x', from)).status).toBe(429);
  expect(await counters.take('from 192.0.2.1 at bo@example.com', { count: 5, periodMs })).toBeUndefined();
});
