import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { startPostgres } from '../support/postgres.ts';
import { startUpstream } from '../support/upstream.ts';
import { followPage } from './follow-page.ts';

const SHOP = `
  create table customers (id int primary key, name text, country text, phone text, password_hash text);
  create table orders (id int primary key, customer_id int references customers, total numeric(8, 2));
  create table payroll (name text, salary int);
  insert into customers values (1, 'Jonas Weber', 'Germany'), (2, 'Greta Fischer', 'Germany'), (3, 'Camille Moreau', 'France');
  insert into orders values (1, 1, 24.5);
  analyze`;

const operation = (operationId, summary) => ({ operationId, summary, responses: { 200: { description: 'Done' } } });
const DESK = {
  openapi: '3.0.3',
  info: { title: 'Help desk', version: '1' },
  servers: [{ url: '/' }],
  security: [{ token: [] }],
  components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  paths: {
    '/tickets': { get: operation('listTickets', 'Lists the tickets.') },
    '/tickets/{id}': {
      parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'integer' } }],
      get: operation('getTicket', 'Gives a ticket.'),
      delete: operation('deleteTicket', 'Deletes a ticket.'),
    },
  },
};

function helpDesk(request, response) {
  if (request.url === '/openapi.json') return DESK;
  if (request.headers.authorization !== 'Bearer the-token-of-your-api') response.statusCode = 401;
  else if (request.url !== '/tickets/7') response.statusCode = 404;
  else return { id: 7, title: 'The printer is on fire', state: 'open', reporter: { name: 'Ana', avatar: '/ana.png' } };
  return {};
}

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.close());

/** A real database for each one that the page names, and a local server for its API. */
async function standInsFor(page) {
  const standIns = { 'https://desk.example.com': (await startUpstream(helpDesk)).url };
  for (const address of new Set(readFileSync(packageFile(page), 'utf8').match(/postgres:\/\/\S+/g))) {
    standIns[address] = await postgres.createDatabase();
    if (address.endsWith('/shop')) await postgres.query(SHOP, standIns[address]);
  }
  return standIns;
}

const GUIDES = readdirSync(packageFile('docs/guides')).map((name) => `docs/guides/${name}`);

test.each(GUIDES)('%s does what it shows', { timeout: 120_000 }, async (page) => {
  await followPage(page, { standIns: await standInsFor(page) });
});

test("the README's commands serve a database, an API and documents", { timeout: 120_000 }, async () => {
  const { run } = await followPage('README.md', {
    standIns: await standInsFor('README.md'),
    prepare(dir) {
      new Database(join(dir, 'shop.db')).exec(readFileSync(packageFile('starter/demo-shop.sql'), 'utf8')).close();
      cpSync(packageFile('starter/handbook'), join(dir, 'policies'), { recursive: true });
    },
  });
  const { output } = await run(`
    patchbay call shop/run_query '{"sql": "select name from products where id = 1"}'
    DESK_TOKEN=the-token-of-your-api patchbay call desk/getTicket '{"id": 7}'
    patchbay call policies/search_documents '{"query": "annual leave"}'`);
  expect(output).toMatch(/Jasmine tea.*The printer is on fire.*20 days/s);
});
