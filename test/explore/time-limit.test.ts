import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makeWorkspace } from '../support/workspace.ts';
import { openExplored } from './open-explored.ts';

const ENDLESS = 'with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n';

test('a query with no timeout of its own is stopped at 30 s, and not before', async () => {
  const sqlite = join(makeWorkspace(), 'shop.db');
  new Database(sqlite).exec('create table t (a)').close();
  const { call, query } = await openExplored({ sqlite });
  await query('select 1');
  const realTimeout = setTimeout;
  const pause = () => new Promise((resolve) => realTimeout(resolve, 100, 'running'));
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const calling = call('query', { sql: ENDLESS });
  await pause();
  await vi.advanceTimersByTimeAsync(29_900);
  expect(
    await Promise.race([
      calling,
      pause()
        .then(() => vi.advanceTimersByTimeAsync(50))
        .then(pause),
    ]),
  ).toBe('running');
  vi.advanceTimersByTime(50);
  vi.useRealTimers();
  expect((await calling).error).toMatchObject({ code: 'timeout', message: expect.stringContaining('after 30') });
  expect(await query('select 2 as n')).toBe('n\n2\n');
});
