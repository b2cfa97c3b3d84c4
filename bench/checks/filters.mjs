import { join } from 'node:path';
import Database from 'better-sqlite3';
import { RunIds } from '../../dist/store/run-id.js';
import { callOnce, openTool } from '../harness/mcp-request.mjs';
import { finding, medianMs } from '../harness/measure.mjs';
import { createWorkspace, patchbay, startPatchbay } from '../harness/patchbay.mjs';
import { askApi, fullPage, PAGE } from '../harness/run-pages.mjs';
import { serverFile } from '../harness/workloads.mjs';

const DAYS = 7 * 86_400_000;
const RARE_WORD = 'Marmalade';
const SOUGHT = {
  server: ['shop', 'desk', 'mail', 'rare'],
  tool: ['shop_3', 'send', 'rare'],
  caller: ['key:shop-7', 'key:mailer', 'key:rare'],
  status: ['ok', 'error', 'cancelled'],
};

/** Two kinds of traffic that share no value, so that half of the pairs of common values occur only in the oldest runs. */
function usualRun() {
  const upTo = (count) => Math.floor(Math.random() * count);
  if (upTo(2)) return { server: 'mail', tool: 'send', caller: 'key:mailer', status: 'error' };
  return { server: upTo(2) ? 'shop' : 'desk', tool: `shop_${upTo(25)}`, caller: `key:shop-${upTo(100)}`, status: 'ok' };
}

/** Every filter on this many of the fields. */
function filtersOn(count, [field, ...others] = Object.keys(SOUGHT)) {
  if (count === 0) return [{}];
  if (!field) return [];
  const withIt = SOUGHT[field].flatMap((value) =>
    filtersOn(count - 1, others).map((rest) => ({ [field]: value, ...rest })),
  );
  return [...withIt, ...filtersOn(count, others)];
}

/** Copies the store's one record by SQL, under other names. `desk` is a server that includes the tools of `shop`. */
function fill({ dir }, total) {
  const store = new Database(join(dir, '.patchbay/patchbay.db'));
  const { head, body } = store.prepare('select head, body from runs').get();
  const insert = store.prepare(`
    insert into runs (id, server, called_on, tool, caller_id, status, started_at, duration_ms, head, body)
    values (?, ?, ?, ?, ?, ?, ?, 1, ?, ?)`);
  const oldest = filtersOn(4).flatMap((run) => Array(PAGE).fill(run));
  const [ids, start] = [new RunIds('filled'), Date.now() - DAYS];
  store.transaction(() => {
    for (let at = 0; at < total; at++) {
      const { server, tool, caller, status } = oldest[at] ?? usualRun();
      const time = start + Math.floor((at * DAYS) / total);
      const place = server === 'desk' ? ['shop', 'desk'] : [server, null];
      const text = at < PAGE ? body : body.replaceAll(RARE_WORD, `order ${at}`);
      insert.run(ids.next(time), ...place, tool, caller, status, time, head, text);
    }
  })();
  store.close();
  return start;
}

/** Lists on a million records of many tools, callers and outcomes. */
export async function filters(bench) {
  const workspace = createWorkspace({ bench: serverFile('workloads') });
  const adminKey = patchbay('keys', 'create', 'admin', '--admin', '--dir', workspace.dir);
  const server = { ...(await startPatchbay(workspace, bench)), adminKey };
  await callOnce(await openTool(server, 'modern', 'echo'), `{"text":"${RARE_WORD}"}`);
  const start = fill(workspace, bench.quick ? 100_000 : 1_000_000);
  const firstMs = await medianMs(() => fullPage(server, { tool: 'rare' }), 1);
  // The list of names waits until the store has caught up with the new rows.
  const caughtUpMs = await medianMs(() => askApi(server, '/callers'), 1);

  async function slowest(name, all, atMost) {
    const timed = [];
    for (const filter of all) timed.push({ filter, ms: await medianMs(() => fullPage(server, filter)) });
    const [{ filter, ms }] = timed.sort((a, b) => b.ms - a.ms);
    return finding(`slowest of ${all.length} ${name} (${Object.values(filter).join(', ')})`, ms, 'ms', { atMost });
  }
  const until = new Date(start + DAYS / 2).toISOString();
  const untilHalfWay = filtersOn(1).map((filter) => ({ ...filter, until }));
  const search = RARE_WORD.toLowerCase();
  const findings = [
    finding('a rare tool, just after a bulk insert', firstMs, 'ms'),
    finding('catching up with that insert', caughtUpMs, 'ms'),
    await slowest('filters', filtersOn(1), 50),
    await slowest('pairs of filters', [...filtersOn(2), ...untilHalfWay], 50),
    await slowest('searches for a rare word', [{ search }, { search, status: 'ok' }, { search, server: 'shop' }], 1000),
    finding('the names of the callers', await medianMs(() => askApi(server, '/callers')), 'ms', { atMost: 50 }),
  ];
  await server.stop();
  return findings;
}
