import { createServer } from 'node:http';
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import { UnauthorizedError as OldUnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { choose, expectAccessible, openConsole, openPage } from '../support/browser.ts';
import { listenForTest } from '../support/loopback.ts';
import { serveWorkspace } from '../support/serve.ts';
import { startCompanyProvider } from './company-provider.ts';
import { addAccount, PASSWORD, skipAhead, WHOAMI } from './visitor.ts';

const SHOP = { 'servers/shop.yaml': `name: Shop${WHOAMI}` };

const CLIENTS = {
  current: { Client, Transport: StreamableHTTPClientTransport, Unauthorized: UnauthorizedError },
  old: { Client: OldClient, Transport: OldTransport, Unauthorized: OldUnauthorizedError },
};

/** An official client that knows only the address. `inBrowser` does what the person does. */
async function signInFromClient(kind, address, page, inBrowser) {
  const { Client, Transport, Unauthorized } = CLIENTS[kind];
  const callback = createServer((_request, response) => response.end('You can close this page.'));
  const callbackUrl = await listenForTest(callback);
  const redirectUrl = `${callbackUrl}/callback`;
  const kept = {};
  const keep = (name) => (value) => void Object.assign(kept, { [name]: value });
  const authProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: 'Desk assistant',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_method: 'none',
    },
    clientInformation: () => kept.client,
    saveClientInformation: keep('client'),
    tokens: () => kept.tokens,
    saveTokens: keep('tokens'),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep('verifier'),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep('discovery'),
    redirectToAuthorization: keep('url'),
  };
  const newClient = () => new Client({ name: 'desk', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  const first = new Transport(new URL(address), { authProvider });
  await expect(newClient().connect(first)).rejects.toBeInstanceOf(Unauthorized);
  await page.goto(kept.url.href);
  await inBrowser();
  await page.waitForURL(`${redirectUrl}?*`);
  const returned = new URL(page.url()).searchParams;
  await first.finishAuth(kind === 'old' ? returned.get('code') : returned);
  const client = newClient();
  await client.connect(new Transport(new URL(address), { authProvider }));
  onTestFinished(() => client.close());
  return { kept, whoami: async (name = 'whoami') => (await client.callTool({ name })).structuredContent };
}

async function typePassword(page, email, password = PASSWORD) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(password);
  await page.getByRole('button', { name: 'Sign in', exact: true }).click();
}

test.each(['current', 'old'])(
  'the %s official client signs in through a browser, calls a tool and refreshes',
  async (kind) => {
    const served = await serveWorkspace(SHOP);
    await addAccount(served, 'ana@example.com');
    const page = await openPage();
    const address = `${served.url.replace('localhost', kind === 'old' ? '127.0.0.1' : 'localhost')}/s/shop/mcp`;
    const { whoami, kept } = await signInFromClient(kind, address, page, async () => {
      await typePassword(page, 'ana@example.com', 'not the password');
      await page.getByText('The email address or the password is wrong.').waitFor();
      await expectAccessible(page);
      await typePassword(page, 'ana@example.com');
      await page.getByRole('heading', { name: 'Let “Desk assistant” use your tools?' }).waitFor();
      expect(await page.locator('dl').innerText()).toMatch(/The tools of Shop[\s\S]*127\.0\.0\.1:\d+$/);
      await expectAccessible(page);
      await page.getByRole('button', { name: 'Allow' }).click();
    });
    expect(await whoami()).toMatchObject({ email: 'ana@example.com' });

    const before = kept.tokens;
    skipAhead(2 * 3_600_000);
    expect(await whoami()).toMatchObject({ email: 'ana@example.com' });
    expect(kept.tokens.refresh_token).not.toBe(before.refresh_token);

    await page.goto(`${served.url}/profile`);
    await page.getByRole('button', { name: 'Disconnect Desk assistant' }).click();
    await page.getByText('No client acts for you yet').waitFor();
    await expect(whoami()).rejects.toThrow();
  },
);

test("a client's user signs in through the company's provider on the way to the consent page", async () => {
  const company = await startCompanyProvider();
  const served = await serveWorkspace({ ...SHOP, 'patchbay.yaml': company.oidcSettings });
  await addAccount(served, 'bo@example.com', { password: undefined });
  const page = await openPage();
  const { whoami } = await signInFromClient('current', `${served.url}/mcp`, page, async () => {
    company.person = { sub: '7', email: 'bo@example.com', groups: ['finance'] };
    await page.getByRole('link', { name: 'Continue with Acme' }).click();
    await page.getByText('The provider gave no verified email address.').waitFor();
    company.person.email_verified = true;
    await page.getByRole('link', { name: 'Continue with Acme' }).click();
    await page.getByRole('button', { name: 'Allow' }).click();
  });
  expect(await whoami('shop__whoami')).toMatchObject({ email: 'bo@example.com', groups: ['finance'] });
});

test('an admin adds an account and a key that expires, and finds both in the audit log', async () => {
  const served = await serveWorkspace(SHOP);
  const page = await openConsole(served, '/accounts');
  await page.getByRole('button', { name: 'New account' }).click();
  await page.getByLabel('Email').fill('vi@example.com');
  await page.getByRole('radio', { name: /Viewer/ }).click();
  await page.getByLabel('Groups').fill('销售，support');
  await page.getByLabel('Password').fill(PASSWORD);
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Create' }).click();
  await page.getByRole('cell', { name: '销售, support' }).waitFor();

  const theirs = await openPage({ baseURL: served.url });
  await theirs.goto('/');
  await typePassword(theirs, 'vi@example.com');
  await theirs.getByRole('link', { name: 'Executions' }).waitFor();
  expect(await theirs.getByRole('link', { name: /Accounts|Keys|Audit log/ }).count()).toBe(0);
  await page.getByRole('button', { name: 'Actions for vi@example.com' }).click();
  await page.getByRole('menuitem', { name: 'Disable' }).click();
  await page.getByText('Disabled').waitFor();
  await theirs.reload();
  await theirs.getByRole('heading', { name: 'Sign in to Patchbay' }).waitFor();

  await page.getByRole('link', { name: 'Keys' }).click();
  await page.getByRole('button', { name: 'New key' }).click();
  await page.getByLabel('Name').fill('nightly');
  await choose(page, 'Expires', 'In 30 days');
  await page.getByRole('button', { name: 'Create' }).click();
  await page.getByRole('button', { name: 'Done' }).click();
  await page.getByRole('row', { name: /nightly.*Never.*in 30 days/ }).waitFor();

  await page.getByRole('link', { name: 'Audit log' }).click();
  await page.getByRole('row', { name: /Made a key nightly/ }).waitFor();
  await expectAccessible(page);
  await choose(page, 'Kind of change', 'Accounts');
  await page.getByRole('row', { name: /Changed an account vi@example.com disabled: true/ }).waitFor();
  await expect.poll(() => page.getByRole('row').count()).toBe(3);
});
