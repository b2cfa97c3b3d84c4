import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { listenForTest } from '../support/loopback.ts';
import { connect, runCli, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import type { KindKey } from './open-database.ts';
import { openDatabase } from './open-database.ts';

const SHOP = readFileSync(new URL('shop.yaml', import.meta.url), 'utf8');

async function startRates() {
  const server = createServer((request, response) => {
    response.writeHead(request.url === '/rates/NOK' ? 200 : 404, { 'Content-Type': 'application/json' });
    response.end('{"rate": 10}');
  });
  return listenForTest(server);
}

export function servesTheShop(dialect: KindKey, newAddress: () => Promise<string>) {
  test('check --live finds a renamed column in every statement, and runs none', async () => {
    const address = await newAddress();
    const db = openDatabase(dialect, address);
    await db.write('create table items (id integer primary key, name varchar(20), stock integer)');
    await db.write("insert into items values (1, 'Tea', 5)");
    const cwd = makeWorkspace();
    await runCli(['import', 'database', address, '--id', 'shop', '--write'], { cwd });
    expect(await runCli(['check', '--live'], { cwd })).toMatchObject({ code: 0, stderr: '' });
    await db.write('alter table items rename column stock to amount');
    const { problems } = JSON.parse((await runCli(['check', '--live', '--json'], { cwd })).stdout);
    expect(problems.map(({ path }) => path[1])).toEqual(
      expect.arrayContaining(['list_items', 'insert_items', 'update_items']),
    );
    for (const { message } of problems) expect(message).toContain('stock');
    expect(await db.read('select * from items')).toEqual([{ id: 1, name: 'Tea', amount: 5 }]);
  });

  test('a client reads, orders, is rolled back, and joins SQL with HTTP', async () => {
    const env = { SHOP_DATABASE: await newAddress(), RATES_URL: await startRates() };
    const db = openDatabase(dialect, env.SHOP_DATABASE);
    await db.write('create table items (id integer primary key, name text, price decimal(8, 2), stock integer)');
    await db.write('create table orders (customer text, item integer)');
    await db.write("insert into items values (1, 'Tea', 4.25, 5), (2, '茶杯', 12.50, 1)");
    const { url, key } = await serveWorkspace({ 'servers/shop.yaml': SHOP.replace('DIALECT', dialect) }, { env });
    const client = await connect(`${url}/s/shop/mcp`, { key });
    const call = (name, args) => client.callTool({ name, arguments: args });

    const { tools } = await client.listTools();
    expect(tools.filter((tool) => tool.annotations.readOnlyHint).map(({ name }) => name)).toEqual([
      'find_items',
      'spending',
    ]);
    const order = { customer: "O'Neil", items: [1, 2] };
    expect((await call('place_order', order)).content).toEqual([{ type: 'text', text: 'Ordered.' }]);
    expect(await call('place_order', order)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('Item 2 is out of stock.') }],
    });
    expect(JSON.parse((await call('find_items', { ids: [1, 2] })).content[0].text)).toEqual([
      { name: 'Tea', price: 4.25, stock: 4 },
      { name: '茶杯', price: 12.5, stock: 0 },
    ]);
    const spending = await call('spending', { customer: "O'Neil", currency: 'NOK' });
    expect(spending.structuredContent).toEqual({ orders: 2, total: 167.5 });
  });
}
