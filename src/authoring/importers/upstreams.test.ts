import { expect, test } from 'vitest';
import { upstreamsOf } from './upstreams.ts';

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
