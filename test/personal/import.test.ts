import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { importOpenApi } from '../../src/authoring/importers/openapi/import-openapi.ts';
import { createPatchbay } from '../../src/library/create-patchbay.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { startOwnApi } from './own-api.ts';

async function imported(securitySchemes, security, url = 'https://api.example') {
  const get = { operationId: 'me', responses: {} };
  const paths = { '/me': { get }, '/ping': { get: { ...get, operationId: 'ping', security: [] } } };
  const document = {
    openapi: '3.1.0',
    info: { title: 'A' },
    servers: [{ url }],
    components: { securitySchemes },
    security,
    paths,
  };
  const made = await importOpenApi({ id: 'own', text: JSON.stringify(document), personal: true });
  const [{ source }] = made.servers;
  return { ...made, source, auth: Object.values(parse(source).connections)[0].auth };
}

const key = (name, more) => ({ type: 'apiKey', in: 'header', name, ...more });
const basic = { type: 'http', scheme: 'basic' };
const flow = { authorizationUrl: 'https://id.example/a', tokenUrl: 'https://id.example/t' };
const app = {
  ...flow,
  clientId: expect.stringContaining('CLIENT_ID'),
  clientSecret: expect.stringContaining('CLIENT_SECRET'),
};

test.each([
  ['a bearer', { a: { type: 'http', scheme: 'bearer' } }, [{ a: [] }], { personal: true }],
  ['a key', { a: key('X-Key') }, [{ a: [] }], { personal: { header: 'X-Key' } }],
  ['no scheme', {}, undefined, { personal: true }],
  [
    'the best of several',
    { a: basic, b: key('Sudo'), c: key('Authorization', { description: 'Tokens must be prepended with "token".' }) },
    [{ a: [] }, { b: [] }, { c: [] }],
    { personal: { prefix: 'token' } },
  ],
  [
    "OAuth beside an application's key",
    { a: key('X-App'), b: { type: 'oauth2', flows: { authorizationCode: flow } } },
    [{ a: [], b: ['read'] }],
    { personal: { ...app, scopes: ['read'] }, apiKey: expect.objectContaining({ name: 'X-App' }) },
  ],
])('--personal with %s', async (_name, schemes, security, auth) => {
  expect((await imported(schemes, security)).auth).toEqual(auth);
});

test('an operation that cannot take a personal token is skipped, and never gets a shared one', async () => {
  const { skipped, secrets } = await imported({ a: basic }, [{ a: [] }]);
  expect(skipped).toMatchObject([{ reason: expect.stringContaining('without --personal') }]);
  expect(Object.keys(secrets)).toEqual(['OWN_URL']);
});

test('what is imported works from the library, for whoever has been given a token', async ({ onTestFinished }) => {
  const api = await startOwnApi();
  const { source, secrets } = await imported({ token: { type: 'http', scheme: 'bearer' } }, [{ token: [] }], api.url);
  const patchbay = await createPatchbay({
    dir: makeWorkspace({ 'servers/own.yaml': source }),
    env: secrets,
    log: { level: 'silent' },
  });
  onTestFinished(() => patchbay.close());
  const [ann, bob] = [{ as: 'ann@example.com' }, { as: 'bob@example.com' }];
  await patchbay.setCredential('own/token', api.issue('ann'), ann);
  expect((await patchbay.call('own/me', {}, ann)).data.name).toBe('ann');
  await expect(patchbay.call('own/me', {}, bob)).rejects.toMatchObject({ code: 'not_connected' });
  await patchbay.setCredential('own/token', null, ann);
  await expect(patchbay.call('own/me', {}, ann)).rejects.toMatchObject({ code: 'not_connected' });
});
