import fc from 'fast-check';
import { expect, test } from 'vitest';
import { firstList, isSearching, PAGE_SIZE, withNewest, withOlder } from './run-list.ts';

/** Like the server in a search: it looks at 40 runs for each page, and says where to go on from. */
function makeServer() {
  const runs = [];
  const server = {
    runs,
    looked: 0,
    add: (matches, status = 'ok') => runs.unshift({ id: String(1e6 + runs.length), startedAt: '1', status, matches }),
    async read(before = '~') {
      const older = runs.filter(({ id }) => id < before);
      const slice = older.slice(0, 40);
      server.looked += slice.length;
      return { runs: structuredClone(slice.filter((run) => run.matches)), next: older[40] ? slice[39].id : null };
    },
  };
  return server;
}

async function searched(list, read) {
  return isSearching(list) ? searched(await withOlder(list, read), read) : list;
}

test('a live list has the newest matches, each once, however runs arrive and end', async () => {
  const burst = fc.record({ count: fc.nat(150), every: fc.constantFrom(1, 7, 90), waits: fc.boolean() });
  const property = fc.asyncProperty(fc.array(burst, { minLength: 1, maxLength: 8 }), async (bursts) => {
    const server = makeServer();
    let list = await firstList(server.read);
    for (const { count, every, waits } of bursts) {
      for (const run of server.runs) run.status = 'ok';
      for (let at = 0; at < count; at++) server.add(at % every === 0, waits && at === 0 ? 'waiting' : 'ok');
      list = await searched(await withNewest(list, server.read), server.read);
      const matches = server.runs.filter((run) => run.matches);
      expect(list.runs).toEqual(matches.slice(0, Math.max(PAGE_SIZE, list.runs.length)));
      if (list.next === null) expect(list.runs).toHaveLength(matches.length);
    }
  });
  await fc.assert(property, { seed: 17 });
});

test('a search that has reached the oldest run stays live without reading them all again', async () => {
  const server = makeServer();
  for (let at = 0; at < 2000; at++) server.add(at === 3);
  const list = await searched(await firstList(server.read), server.read);
  server.add(true);
  server.looked = 0;
  expect(await withNewest(list, server.read)).toMatchObject({ runs: [server.runs[0], list.runs[0]], next: null });
  expect(server.looked).toBeLessThanOrEqual(80);
});
