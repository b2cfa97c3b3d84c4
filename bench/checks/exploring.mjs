// describe_schema and run_query on PostgreSQL, beside DBHub. It needs Node.js 24, whose path goes in NODE24.
// The token targets are for Chinook (github.com/lerocha/chinook-database): give the path of its PostgreSQL script in CHINOOK.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer';
import pg from 'pg';
import { startPostgres } from '../harness/database-servers.mjs';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { alternate, finding, median } from '../harness/measure.mjs';
import { checkRecords, createTeamWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { benchFile, cpuMicroseconds, scratchFolder, startPinned } from '../harness/processes.mjs';

const NODE24 = process.env.NODE24 ?? join(homedir(), '.cache/patchbay/node24/bin/node');
const TABLES = 2000;

const ORDERS = `
  create table orders as select n as id, 'Customer ' || n % 97 as customer, date '2026-01-01' + n % 365 as placed_on,
    (array['placed', 'shipped', 'returned'])[1 + n % 3] as state, (n % 900 / 7.0)::numeric(8, 2) as total,
    n % 5 as items, 'Deliver to door ' || n as note from generate_series(1, 5000) n;
  alter table orders add primary key (id); analyze`;

// Each statement's text is new, as a model's are.
const WORKLOADS = {
  'one row': (id) => `select *, ${id} as call from orders where id = ${1 + (id % 5000)}`,
  '500 rows': (id) => `select *, ${id} as call from orders where id > ${id % 4000} order by id limit 500`,
};

const TOP_FIVE = `select c.first_name, c.last_name, sum(i.total) as revenue from customer c join invoice i using (customer_id)
  group by c.customer_id order by revenue desc, c.customer_id limit 5`;

export async function exploring(bench) {
  if (!existsSync(NODE24)) throw new Error('DBHub needs Node.js 24. Give its path in NODE24.');
  const server = await startPostgres();
  const { CHINOOK } = process.env;
  if (!CHINOOK) console.log('  Tokens are not counted: CHINOOK does not name the script of that database.');
  return [
    ...(CHINOOK ? await tokens(server, readFileSync(CHINOOK, 'utf8'), bench) : []),
    ...(await rates(server, bench)),
    ...(await manyTables(server, bench)),
  ];
}

async function createDatabase(server, name, scripts) {
  await server.query(`create database ${name}`);
  const url = new URL(name, server.url).href;
  const client = new pg.Client(url);
  await client.connect();
  for (const script of scripts) await client.query(script);
  await client.end();
  return url;
}

async function startOurs(url, bench, edit = (text) => text) {
  const workspace = createTeamWorkspace({});
  patchbay('import', 'database', url, '--id', 'bench', '--explore', '--create-reader', '--dir', workspace.dir);
  const file = join(workspace.dir, 'servers/bench.yaml');
  writeFileSync(file, edit(readFileSync(file, 'utf8')));
  return { ...(await startPatchbay(workspace, bench)), workspace };
}

/** Read-only, as Patchbay is. */
async function startDbhub(url) {
  const config = join(scratchFolder(), 'dbhub.toml');
  const source = `[[sources]]\nid = "db"\ndsn = "${url}?sslmode=disable"\n`;
  const tool = (name) => `[[tools]]\nname = "${name}"\nsource = "db"\n`;
  writeFileSync(config, `${source}${tool('execute_sql')}readonly = true\n${tool('search_objects')}`);
  const main = benchFile('node_modules/@bytebase/dbhub/dist/index.js');
  const command = (port) => [NODE24, main, '--transport', 'http', '--port', port, '--config', config];
  const peer = await startPinned(command, { env: { DBHUB_HOST: '127.0.0.1' } });
  return { ...peer, url: `${peer.origin}/mcp` };
}

const ask = async (server, name, args) => callOnce(await openTool(server, 'legacy', name), JSON.stringify(args));

/** What a client passes on to its model. */
async function toolList(server) {
  const { url, headers } = await openTool(server, 'legacy', '');
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
  const reply = await (await fetch(url, { method: 'POST', headers, body })).text();
  const { tools } = JSON.parse(reply.slice(reply.indexOf('{'))).result;
  return JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })));
}

async function tokens(server, script, bench) {
  const url = await createDatabase(server, 'chinook', [script.split(/^\\c .*$/m).at(-1), 'analyze']);
  const [ours, dbhub] = [await startOurs(url, bench), await startDbhub(url)];
  const both = (sql) => [ask(ours, 'run_query', { sql }), ask(dbhub, 'execute_sql', { sql })];
  const everyTable = { object_type: 'table', detail_level: 'full' };
  const cases = [
    ['the tool list', 300, [toolList(ours), toolList(dbhub)]],
    ['the whole schema', 900, [ask(ours, 'describe_schema', {}), ask(dbhub, 'search_objects', everyTable)]],
    ['100 invoices', 4200, both('select * from invoice order by invoice_id limit 100')],
    ['the top five customers', 80, both(TOP_FIVE)],
  ];
  const findings = [];
  for (const [name, atMost, asked] of cases) {
    const [own, theirs] = (await Promise.all(asked)).map((text) => countTokens(text));
    findings.push(finding(`${name}: Patchbay`, own, 'tokens', { atMost }), finding(`${name}: DBHub`, theirs, 'tokens'));
  }
  await Promise.all([ours.stop(), dbhub.stop()]);
  return findings;
}

async function rates(server, bench) {
  const url = await createDatabase(server, 'shop', [ORDERS]);
  const ours = await startOurs(url, bench, (text) => text.replace(/^( *)sql: \$.*$/m, '$&\n$1maxRows: 500'));
  const dbhub = await startDbhub(url);
  const desktop = { desktop: true };
  const callers = ours.workspace.keys.map((key) => openTool({ ...ours, key }, 'legacy', 'run_query', desktop));
  const sides = [await Promise.all(callers), await openTool(dbhub, 'legacy', 'execute_sql', desktop)];
  const readCpu = () => [ours, dbhub, server].map(({ pid }) => cpuMicroseconds(pid));
  const findings = [];
  let calls = 0;
  for (const [name, sqlFor] of Object.entries(WORKLOADS)) {
    const lastRow = (id) => (name === 'one row' ? 1 + (id % 5000) : 500 + (id % 4000));
    const workload = {
      args: (id) => JSON.stringify({ sql: sqlFor(id) }),
      expected: (id) => [String(id), `door ${lastRow(id)}`],
    };
    const [own, theirs] = await alternate(sides, workload, bench, readCpu);
    calls += own.calls;
    findings.push(
      finding(`${name}: Patchbay`, own.perSecond, 'calls/s'),
      finding(`${name}: DBHub`, theirs.perSecond, 'calls/s'),
      finding(`${name}: Patchbay / DBHub`, own.perSecond / theirs.perSecond, 'x', { atLeast: 2 }),
      finding(`${name}: CPU per call, Patchbay`, own.cpu[0], 'µs'),
      finding(`${name}: CPU per call, DBHub`, theirs.cpu[1], 'µs'),
    );
  }
  await Promise.all([ours.stop(), dbhub.stop()]);
  checkRecords(ours.workspace, calls);
  return findings;
}

async function manyTables(server, bench) {
  const areas = ['sales', 'stock', 'billing', 'support', 'fleet', 'campaign', 'supplier', 'warranty'];
  const things = ['order', 'line', 'account', 'event', 'note', 'route', 'quota', 'refund', 'audit', 'batch'];
  const nameOf = (n) => `${areas[n % 8]}_${things[Math.floor(n / 8) % 10]}_${n}`;
  const create = (n) => `create table ${nameOf(n)} (id int primary key, parent_id int references ${nameOf(n >> 1)},
    ${things.map((thing) => `${thing}_${n % 50}_count int`)}, created_at timestamptz)`;
  // In batches, since each new table holds a lock until its transaction ends.
  const batches = Array.from({ length: TABLES / 100 }, (_, batch) =>
    Array.from({ length: 100 }, (_, n) => create(batch * 100 + n)).join(';'),
  );
  const ours = await startOurs(await createDatabase(server, 'large', batches), bench);
  const tool = await openTool(ours, 'legacy', 'describe_schema');
  const timed = async (args) => {
    const began = performance.now();
    return { text: await callOnce(tool, JSON.stringify(args)), ms: performance.now() - began };
  };
  const overview = await timed({});
  const times = [];
  for (const area of areas) {
    const { text, ms } = await timed({ search: `${area} refunds` });
    if (!text.split('\n')[1].startsWith(`${area}_refund_`)) throw new Error(`A search found the wrong table: ${text}`);
    times.push(ms);
  }
  return [
    finding('2,000 tables: the overview', countTokens(overview.text), 'tokens', { atMost: 8000 }),
    finding('2,000 tables: the first reading', overview.ms, 'ms'),
    finding('2,000 tables: a search', median(times), 'ms', { atMost: 100 }),
  ];
}
