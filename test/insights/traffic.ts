import { join } from 'node:path';
import Database from 'better-sqlite3';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { bearer, post, serveWorkspace, toolCall } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';

const shop = (stock) => `name: Shop
tools:
  find_orders:
    description: Finds a customer's orders.
    input:
      type: object
      properties:
        customer: { type: string }
        limit: { type: integer, maximum: 50 }
      required: [customer]
    result: Two orders of \${{ args.customer }}.
  get_order:
    description: One order.
    input: { type: object, properties: { id: { type: integer } }, additionalProperties: false }
    result: An order.
  export_orders:
    description: Every order.
    result: \${{ 'order '.repeat(60000) }}
  Stock level:
    description: How many are left.
    ${stock}
  archive:
    description: Archives the orders of past years.
    result: Archived.
resources:
  notice: { uri: 'shop://notice', result: Open. }
`;

const data = (file) => `discovery: search
connections:
  db: { sqlite: '${file}' }
tools:
  run_query:
    description: Runs a SELECT statement.
    input: { type: object, properties: { sql: { type: string } }, required: [sql] }
    steps:
      - query:
          connection: db
          sql: \${{ args.sql }}
`;

/** Serves two servers, and has three callers make a known number of each mistake. */
export async function servedWithMistakes(env = {}) {
  const dir = makeWorkspace();
  new Database(join(dir, 'data.db')).exec('create table orders (id integer, city text)').close();
  const served = await serveWorkspace(dir, { env });
  const { runtime, url } = served;
  const publish = (id, source) => new Publisher(runtime).save(id, source, { identity: localIdentity() });
  await publish('shop', shop('result: 7'));
  await publish('data', data(join(dir, 'data.db')));
  const keys = await Promise.all(['ada', 'bob', 'cy'].map((name) => runtime.access.keys.create(name)));
  async function repeat(times, reference, args = () => ({})) {
    const [id, name] = reference.split('/');
    for (let at = 0; at < times; at++) await post(`${url}/s/${id}/mcp`, toolCall(name, args(at)), bearer(keys[at % 3]));
  }
  await repeat(30, 'shop/find_orders', (at) => ({ customer: `c${at}` }));
  await repeat(6, 'shop/find_orders', (at) => ({ customer: 'c', limit: at < 2 ? 500 : 'ten' }));
  await repeat(4, 'shop/find_orders', () => ({ customer: 'c', sort: 'date' }));
  await repeat(1, 'shop/find_orders');
  await repeat(2, 'shop/get_order', () => ({ order_id: 1 }));
  await repeat(5, 'shop/export_orders');
  await repeat(3, 'shop/cancel_order');
  await repeat(2, 'data/call_tool', () => ({ name: 'drop_table' }));
  await repeat(2, 'data/search_tools', (at) => ({ query: at ? 'Weather  forecast' : 'weather forecast' }));
  await repeat(1, 'data/search_tools', () => ({ query: 'select' }));
  await repeat(4, 'data/run_query', (at) => ({
    sql: `${at % 2 ? 'SELECT' : 'select'} id from orders where city='c${at}'`,
  }));
  await repeat(1, 'data/run_query', () => ({ sql: 'select count(*) from orders' }));
  const read = { jsonrpc: '2.0', id: 1, method: 'resources/read', params: { uri: 'shop://notice' } };
  await post(`${url}/s/shop/mcp`, read, bearer(keys[0]));

  const stock = runtime.catalog.composition.find('shop/Stock level').tool.name;
  await repeat(20, `shop/${stock}`);
  await publish('shop', shop('steps: [fail: The store is closed.]'));
  await repeat(8, `shop/${stock}`);
  return { ...served, stock };
}

export const insightsOf = async ({ url, key }, query = '') =>
  (await fetch(`${url}/api/insights${query}`, { headers: bearer(key) })).json();
