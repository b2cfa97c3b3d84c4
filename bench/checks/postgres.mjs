import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { callOnce, ERAS, openTool } from '../harness/mcp-request.mjs';
import { alternate, finding } from '../harness/measure.mjs';
import { checkRecords, createWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { eventually, startPinned } from '../harness/processes.mjs';
import { serverFile, WORKLOADS } from '../harness/workloads.mjs';

const DEBIAN = '/usr/lib/postgresql';
const NOBODY = 65534;
const TICK_MICROSECONDS = 10_000;
const workload = WORKLOADS.echo;

/** One replica against the same build on SQLite. PostgreSQL runs as installed, waiting for the disk at each commit. */
export async function postgres(bench) {
  const folder = mkdtempSync(join(tmpdir(), 'patchbay-bench-postgres-'));
  const started = [];
  try {
    const database = await startPostgres(folder);
    started.push(database);
    const embedded = createWorkspace({ bench: serverFile('workloads') });
    const shared = createWorkspace({ bench: serverFile('workloads') });
    const secret = readFileSync(join(shared.dir, '.patchbay/secret'), 'utf8');
    writeFileSync(join(shared.dir, '.env'), `PATCHBAY_DATABASE_URL=${database.url}\nPATCHBAY_SECRET=${secret}\n`);
    patchbay('move', '--dir', shared.dir);
    const servers = { SQLite: await startPatchbay(embedded, bench), PostgreSQL: await startPatchbay(shared, bench) };
    started.unshift(...Object.values(servers));
    const { findings, calls } = await compare(servers, database, bench);

    checkRecords(embedded, calls.SQLite);
    const [{ records, bytes }] = await query(
      database.url,
      "select count(*) as records, pg_total_relation_size('patchbay.runs') as bytes from patchbay.runs where status = 'ok'",
    );
    if (records < calls.PostgreSQL)
      throw new Error(`The replica answered ${calls.PostgreSQL} calls but recorded only ${records}.`);
    return [...findings, finding('size of a record in PostgreSQL, with its indexes', bytes / records, 'bytes')];
  } finally {
    for (const server of started) await server.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

async function compare(servers, database, bench) {
  const sides = ERAS.flatMap((era) => Object.keys(servers).map((store) => ({ store, era })));
  const tools = [];
  for (const { store, era } of sides) {
    tools.push(await openTool(servers[store], era, workload.tool));
    await eventually(() => callOnce(tools.at(-1), workload.args(0)));
  }
  const processes = { ...servers, database };
  const before = Object.fromEntries(Object.entries(processes).map(([name, { pid }]) => [name, cpuMicroseconds(pid)]));
  const rates = (await alternate(tools, workload, bench)).map((measured, at) => ({ ...sides[at], ...measured }));

  const on = (wanted) => rates.filter(({ store }) => store === wanted);
  const calls = Object.fromEntries(
    Object.keys(servers).map((store) => [store, on(store).reduce((sum, rate) => sum + rate.calls, 0)]),
  );
  const cpu = (name, store) => (cpuMicroseconds(processes[name].pid) - before[name]) / calls[store];
  const findings = [
    ...rates.map(({ store, era, perSecond }) => finding(`echo on ${store} (${era})`, perSecond, 'calls/s')),
    ...on('PostgreSQL').map(({ era, perSecond }, at) =>
      finding(`PostgreSQL / SQLite (${era})`, perSecond / on('SQLite')[at].perSecond, 'x', { atLeast: 0.5 }),
    ),
    finding('CPU per call: one process on SQLite', cpu('SQLite', 'SQLite'), 'µs'),
    finding('CPU per call: the replica', cpu('PostgreSQL', 'PostgreSQL'), 'µs'),
    finding('CPU per call: PostgreSQL', cpu('database', 'PostgreSQL'), 'µs'),
  ];
  return { findings, calls };
}

/** It shares the load generator's core, which leaves the replica one to itself. */
async function startPostgres(folder) {
  const newest = existsSync(DEBIAN) && readdirSync(DEBIAN).sort((a, b) => b - a)[0];
  const program = (name) => (newest ? join(DEBIAN, newest, 'bin', name) : name);
  // PostgreSQL refuses to run as root.
  const asRoot = process.getuid() === 0;
  const user = asRoot ? ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'] : [];
  if (asRoot) chownSync(folder, NOBODY, NOBODY);
  const [data, passwordFile, password] = [
    join(folder, 'data'),
    join(folder, 'password'),
    randomBytes(12).toString('hex'),
  ];
  writeFileSync(passwordFile, password, { mode: 0o644 });
  const [command, ...args] = [...user, program('initdb'), '-D', data, '--pwfile', passwordFile];
  execFileSync(command, [...args, ...'-U postgres -A password -E UTF8 --no-locale --no-sync'.split(' ')], {
    cwd: folder,
  });
  const server = await startPinned(
    (port) => [...user, program('postgres'), '-D', data, '-h', '127.0.0.1', '-p', port, '-k', ''],
    { core: 'load' },
  );
  const url = `postgres://postgres:${password}@${new URL(server.origin).host}/postgres`;
  await eventually(() => query(url, 'select 1'));
  return { ...server, url };
}

async function query(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** Of a process and its children, whether they have ended or not. */
function cpuMicroseconds(root) {
  let ticks = 0;
  for (const pid of readdirSync('/proc').filter(Number)) {
    const fields = statOf(pid);
    if (Number(pid) === root || Number(fields[1]) === root)
      for (const field of fields.slice(11, 15)) ticks += Number(field);
  }
  return ticks * TICK_MICROSECONDS;
}

/** The fields of /proc/<pid>/stat that follow the name, or none once the process has gone. */
function statOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  } catch {
    return [];
  }
}
