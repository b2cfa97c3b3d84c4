import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { builtInKinds } from '../workflow/definition/kinds.ts';
import { isAnotherServer, upstreamsOf } from './upstreams.ts';

test('a database is known by its place, whatever its password', () => {
  const at = (URL) => upstreamsOf('connections:\n  db:\n    postgres: ${{ env.URL }}', { URL });
  expect(at('postgres://ana:old@db.example/shop')).toEqual(at('postgres://bo:new@db.example/shop?sslmode=require'));
  expect(at('postgres://ana:old@db.example/shop')).not.toEqual(at('postgres://ana:old@db.example/payroll'));
});

test.each([
  ['connections: { db: { sqlite: ./shop.db } }', ['./shop.db']],
  ['service: { command: npx, args: [-y, files] }', ['npx -y files']],
  ['service: { url: "https://crm.example/mcp/" }', ['crm.example/mcp']],
  ['connections: [', []],
  ['', []],
])('%j leads to %j', (source, places) => {
  expect(upstreamsOf(source, {})).toEqual(places);
});

const api = (host, ...tools) => `{ connections: { api: { http: "https://${host}" } }, tools: { ${tools.join(', ')} } }`;
const program = (command, ...args) => JSON.stringify({ service: { command, args } });

test.each([
  ['another API', api('a', 'list', 'get', 'me'), api('b', 'pay', 'me'), true],
  ['another program', program('npx', '-y', 'files'), program('npx', '-y', 'mail'), true],
  ['another image', program('docker', 'run', '-i', 'files:1'), program('docker', 'run', '-i', 'mail:1'), true],
  ['a program in place of an API', api('a', 'list'), program('mail'), true],
  ['a move', api('a', 'list', 'get'), api('b', 'list', 'find'), false],
  ['new tools', api('a', 'list', 'get'), api('a', 'find'), false],
  ['a first connection', 'tools: { hello }', api('a', 'list'), false],
  ['an upgrade', program('npx', '@acme/files@1.2'), program('pnpm', 'dlx', '@acme/files@2', '--safe'), false],
  ['a named service that moves', '{ name: CRM, service: { url: a } }', '{ name: CRM, service: { url: b } }', false],
])('%s', (_what, before, after, isAnother) => {
  expect(isAnotherServer(parse(before), parse(after), {}, builtInKinds)).toBe(isAnother);
});
