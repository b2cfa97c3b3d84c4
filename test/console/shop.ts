import { createServer } from 'node:http';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { packageFile } from '../../src/base/paths.ts';
import { listenForTest } from '../support/loopback.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';

const SHOP = `name: Shop
description: Orders and their deliveries.

connections:
  db:
    sqlite: ./shop.db
  carrier:
    http: \${{ env.CARRIER_URL }}

tools:
  track_order:
    title: Track an order
    description: Where an order is now.
    input:
      type: object
      properties:
        order: { type: number, description: The order's number }
      required: [order]
    steps:
      - id: order
        sql:
          connection: db
          query: select id, email, parcel, total from orders where id = :id
          params:
            id: \${{ args.order }}
      - id: missing
        if: \${{ steps.order.rows.length === 0 }}
        fail: There is no order \${{ args.order }}.
      - id: customer
        call:
          tool: shop/customer_orders
          args:
            email: \${{ steps.order.rows[0].email }}
      - id: parcel
        http:
          connection: carrier
          path: /parcels/\${{ steps.order.rows[0].parcel }}
    result:
      status: \${{ steps.parcel.body.status }}
      city: \${{ steps.parcel.body.city }}

  customer_orders:
    description: A customer's orders, newest first.
    input:
      type: object
      properties:
        email: { type: string }
      required: [email]
    steps:
      - id: orders
        sql:
          connection: db
          query: select id, total from orders where email = :email order by id desc
          params:
            email: \${{ args.email }}

  cancel_order:
    description: Cancels an order.
    input:
      type: object
      properties:
        order: { type: number }
      required: [order]
    steps:
      - id: cancel
        sql:
          connection: db
          write: true
          query: delete from orders where id = :id
          params:
            id: \${{ args.order }}
`;

/** It knows the parcel P1. For P2 it is busy once, and then does not know it. */
async function startCarrier() {
  let isBusy = false;
  const server = createServer((request, response) => {
    const isKnown = request.url === '/parcels/P1';
    isBusy = !isKnown && !isBusy;
    const body = isKnown ? { status: 'In transit', city: 'Rotterdam' } : { error: isBusy ? 'Busy' : 'Unknown parcel' };
    const answer = () =>
      response
        .writeHead(isKnown ? 200 : isBusy ? 503 : 404, { 'content-type': 'application/json' })
        .end(JSON.stringify(body));
    setTimeout(answer, 120);
  });
  return listenForTest(server);
}

/** Serves a shop whose order 1042 can be tracked, and whose order 1043 fails at the carrier on the second attempt. */
export async function serveShop(files = {}, env = {}) {
  const dir = makeWorkspace({ 'servers/shop.yaml': SHOP, ...files });
  new Database(join(dir, 'shop.db'))
    .exec('create table orders (id integer primary key, email text, parcel text, total real)')
    .exec("insert into orders values (1042, 'ada@example.com', 'P1', 59.9), (1043, 'ada@example.com', 'P2', 120)")
    .close();
  const served = await serveWorkspace(dir, { env: { CARRIER_URL: await startCarrier(), ...env }, allowProblems: true });
  const key = await served.runtime.access.keys.create('support-desk', { allow: ['shop/*'] });
  const client = await connect(`${served.url}/s/shop/mcp`, { key });
  return { ...served, track: (order) => client.callTool({ name: 'track_order', arguments: { order } }) };
}

export const REFUNDS = `name: Refunds
access: public
tools:
  refund:
    input: { type: object }
    steps:
      - id: terms
        ask:
          message: Refund order \${{ args.order }}?
          schema:
            type: object
            properties:
              amount: { type: number, title: Amount, description: In euros }
              reason: { type: string, title: Reason, enum: [Damaged, Late] }
              notify: { type: boolean, title: Tell the customer, default: true }
            required: [amount, reason]
    result: Refunded \${{ steps.terms.data.amount }} (\${{ steps.terms.data.reason }}).
`;

export const FILESYSTEM = packageFile('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
