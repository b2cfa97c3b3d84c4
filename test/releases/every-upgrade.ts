import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, runCli } from '../support/serve.ts';
import { fileOf, recordsOf } from './released-store.ts';

const COPIES = 700;
/** PostgreSQL's cast fails for text that is no JSON, and so does SQLite's operator. */
const STEPS_BY_SQL = { embedded: "body -> 'steps'", postgres: "body::json -> 'steps'" };

/** `load` puts a release's store in place, and gives its `dir`, its `env` and a `query` that goes around Patchbay. */
export function everyUpgrade(kind, load) {
  const records = recordsOf('0.2.0', kind);
  async function start() {
    const { dir, env: own, query } = await load('0.2.0');
    const env = { ...own, PATCHBAY_SECRET: JSON.parse(fileOf('0.2.0', 'credentials.json')).secret };
    async function runs(...args) {
      const { stdout, stderr } = await runCli(['runs', ...args, '--dir', dir], { env });
      expect(stderr).toBe('');
      return args[0] === 'export' ? stdout.trim().split('\n').map(JSON.parse) : JSON.parse(stdout);
    }
    return { dir, env, query, runs };
  }

  test('rows that shared a head in 0.2.0 can each be read and deleted by SQL', async () => {
    const { query, runs } = await start();
    const holders = (await query('select distinct holder from runs where holder is not null')).map((row) => row.holder);
    expect(holders.length).toBeGreaterThan(2);
    await runs('--json');
    for (const { id, head, body } of await query('select id, head, body from runs')) {
      const { caller, request, result } = records.find((record) => record.id === id);
      expect({ ...JSON.parse(head), ...JSON.parse(body) }).toMatchObject({ caller, request, result });
    }

    await query(`delete from runs where id in ('${holders.join("', '")}')`);
    await query("delete from runs where follows = 0 and tool = 'greet'");
    const left = (await query("select id from runs where tool = 'greet' and status = 'ok' order by id desc")).map(
      ({ id }) => id,
    );
    expect(left.length).toBeGreaterThan(5);
    const found = await runs('--server', 'shop', '--tool', 'greet', '--search', 'Hello', '--limit', '99', '--json');
    expect(found.map(({ id }) => id)).toEqual(left);
  });

  test('rows that had lost their head in 0.2.0 are listed with what is left of them', async () => {
    const { query, runs } = await start();
    await query('delete from runs where frame is not null');
    await query("delete from runs where follows = 0 and tool = 'greet'");
    const left = await query("select id, holder from runs where tool = 'greet' order by id desc");
    const listed = await runs('--tool', 'greet', '--limit', '99', '--json');
    expect(listed.map(({ id }) => id)).toEqual(left.map(({ id }) => id));
    const orphan = left.find(({ holder }) => holder).id;
    const { result } = records.find(({ id }) => id === orphan);
    expect((await runs('show', orphan, '--json')).request.remains).toContain(JSON.stringify(result.content[0].text));
  });

  test('an upgrade from 0.2.0 that is killed half-way is finished by the next start', {
    timeout: 120_000,
  }, async () => {
    const { dir, env, query, runs } = await start();
    const columns = 'server, tool, status, started_at, duration_ms, caller_id, follows, head, body, frame';
    await query(`
      with recursive copies (number) as (select 1000 union all select number + 1 from copies where number < ${999 + COPIES})
      insert into runs (id, holder, ${columns})
      select '1' || number || id, '1' || number || holder, ${columns} from copies cross join runs
      where holder is not null or frame is not null`);
    const sharing = async () => Number((await query('select count(holder) as count from runs'))[0].count);
    const before = await sharing();

    const child = spawn(process.execPath, [CLI, 'runs', '--dir', dir], { env, stdio: 'ignore' });
    onTestFinished(() => void child.kill('SIGKILL'));
    // It runs only in short spells, so it cannot finish between two looks.
    for (let left = before; left === before; left = await sharing()) {
      child.kill('SIGCONT');
      await new Promise((resolve) => setTimeout(resolve, 20));
      child.kill('SIGSTOP');
    }
    child.kill('SIGKILL');
    await once(child, 'exit');
    expect(await sharing()).toBeGreaterThan(0);

    const exported = await runs('export');
    expect(exported.slice(0, records.length)).toEqual(records);
    const originals = new Map(records.map((record) => [record.id, JSON.stringify(record)]));
    const copies = exported.slice(records.length).map((record) => ({ ...record, id: record.id.slice(5) }));
    expect(copies.length).toBeGreaterThan(before);
    expect(copies.filter((copy) => JSON.stringify(copy) !== originals.get(copy.id))).toEqual([]);
    const [{ count }] = await query(`select count(${STEPS_BY_SQL[kind]}) as count from runs`);
    expect(Number(count)).toBe(exported.length);
    const greetings = exported.filter(({ tool }) => tool === 'greet').map(({ id }) => id);
    const listed = await runs('--server', 'shop', '--tool', 'greet', '--limit', '99', '--json');
    expect(listed.map(({ id }) => id)).toEqual(greetings.slice(-99).reverse());
  });
}
