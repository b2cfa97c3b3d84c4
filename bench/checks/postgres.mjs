import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres } from '../harness/database-servers.mjs';
import { callOnce, ERAS, openTool } from '../harness/mcp-request.mjs';
import { alternate, finding } from '../harness/measure.mjs';
import { checkRecords, createWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { cpuMicroseconds, eventually } from '../harness/processes.mjs';
import { serverFile, WORKLOADS } from '../harness/workloads.mjs';

const workload = WORKLOADS.echo;

/** One replica against the same build on SQLite. PostgreSQL runs as installed, waiting for the disk at each commit. */
export async function postgres(bench) {
  const started = [];
  try {
    const database = await startPostgres();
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
    const [{ records, bytes }] = await database.query(
      "select count(*) as records, pg_total_relation_size('patchbay.runs') as bytes from patchbay.runs where status = 'ok'",
    );
    if (records < calls.PostgreSQL)
      throw new Error(`The replica answered ${calls.PostgreSQL} calls but recorded only ${records}.`);
    return [...findings, finding('size of a record in PostgreSQL, with its indexes', bytes / records, 'bytes')];
  } finally {
    for (const server of started) await server.stop();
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
