import { createServer } from 'node:http';
import { expect, test, vi } from 'vitest';
import { fetchIfPublic } from '../../src/access/oauth/public-fetch.ts';
import { listenForTest } from '../support/loopback.ts';
import { serveWorkspace } from '../support/serve.ts';
import { callWith, HandClient, signedIn, WHOAMI } from './visitor.ts';

// The guard would refuse any server that a test can start, so here a local one stands in for the client's website.
vi.mock('../../src/access/oauth/public-fetch.ts', () => ({ fetchIfPublic: vi.fn() }));

const ID = 'https://client.invalid/metadata.json';

test('a client known only by the address of its metadata signs in', async () => {
  const site = createServer((_request, response) =>
    response.end(
      JSON.stringify({
        client_id: ID,
        client_name: 'Documented client',
        redirect_uris: ['http://localhost/callback', 'http://127.0.0.1/callback'],
        grant_types: ['authorization_code', 'refresh_token'],
        token_endpoint_auth_method: 'none',
      }),
    ),
  );
  const siteUrl = await listenForTest(site);
  vi.mocked(fetchIfPublic).mockImplementation(() => fetch(siteUrl));
  const served = await serveWorkspace({ 'servers/shop.yaml': WHOAMI });
  const visitor = await signedIn(served, 'ana@example.com');
  const client = new HandClient(visitor, ID);

  const { location } = await client.authorize('/mcp');
  expect((await visitor.send('GET', `${location}/request`)).body).toMatchObject({
    name: 'Documented client',
    publisher: 'client.invalid',
    returnsTo: '127.0.0.1:1456',
  });
  const { access_token } = await client.tokens('/mcp');
  const { body } = await callWith(`${served.url}/mcp`, access_token, 'shop__whoami');
  expect(body.result.structuredContent).toMatchObject({ email: 'ana@example.com', claims: { client_id: ID } });

  expect((await client.authorize('/mcp', { redirect_uri: 'http://127.0.0.1/other' })).status).toBe(400);
  const impostor = await new HandClient(visitor, 'https://client.invalid/copy.json').authorize('/mcp');
  expect(impostor.body).toContain('invalid_client');
});
