import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { runCli, startServe } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { callWith, WHOAMI } from './visitor.ts';

const HEAVY = /node_modules\/(oidc-provider|openid-client|jose|rate-limiter-flexible)\//g;

test('the sign-in libraries load only once sign-in is used', async () => {
  const dir = makeWorkspace({
    'servers/shop.yaml': WHOAMI,
    'register.mjs': "(await import('node:module')).register('./hooks.mjs', import.meta.url);",
    'hooks.mjs': `import { appendFileSync } from 'node:fs';
      export const load = (url, context, next) => {
        appendFileSync(new URL('loaded.txt', import.meta.url), url + '\\n');
        return next(url, context);
      };`,
  });
  const key = (await runCli(['keys', 'create', 'ana', '--dir', dir])).stdout.trim();
  const { url } = await startServe(dir, {
    env: { NODE_OPTIONS: `--import ${pathToFileURL(join(dir, 'register.mjs'))}` },
  });
  const loaded = () =>
    new Set([...readFileSync(join(dir, 'loaded.txt'), 'utf8').matchAll(HEAVY)].map(([, name]) => name));
  expect((await callWith(`${url}/s/shop/mcp`, key)).status).toBe(200);
  expect((await callWith(`${url}/s/shop/mcp`)).status).toBe(401);
  expect((await fetch(`${url}/.well-known/oauth-protected-resource/s/shop/mcp`)).status).toBe(200);
  expect([...loaded()]).toEqual([]);
  await fetch(`${url}/.well-known/oauth-authorization-server`);
  expect(loaded()).toContain('oidc-provider');
}, 60_000);
