import { LRUCache } from 'lru-cache';
import { countRuns } from '../../../store/run-counts.ts';
import type { Store } from '../../../store/store.ts';

const HOUR_MS = 3_600_000;
const HOURS = 24;
const SAMPLE = 200;
/** An answer is kept this many times as long as it took to get, so open consoles take a small share of the store. */
const KEEP_FACTOR = 100;

export interface Hour {
  /** When it began. */
  since: string;
  calls: number;
  errors: number;
  /** Of the hour's latest 200 calls. */
  medianMs: number | null;
}

type HourByServer = Map<string, Omit<Hour, 'since'>>;

const caches = new WeakMap<Store, LRUCache<number, HourByServer>>();

/** A server's last 24 hours by the clock, oldest first. */
export async function activityOf(store: Store, server: string): Promise<Hour[]> {
  const cache = caches.get(store) ?? hourCache(store);
  caches.set(store, cache);
  const hours: Hour[] = [];
  const current = Math.floor(Date.now() / HOUR_MS);
  for (let hour = current - HOURS + 1; hour <= current; hour++) {
    const figures = (await cache.fetch(hour))?.get(server) ?? { calls: 0, errors: 0, medianMs: null };
    hours.push({ since: new Date(hour * HOUR_MS).toISOString(), ...figures });
  }
  return hours;
}

/** One reading of an hour serves every server, and every request that comes meanwhile. */
function hourCache(store: Store): LRUCache<number, HourByServer> {
  return new LRUCache({
    max: HOURS * 2,
    ttl: 1,
    async fetchMethod(hour, _stale, { options }) {
      const began = performance.now();
      const servers = await readHour(store, hour * HOUR_MS);
      const longest = Date.now() < (hour + 1) * HOUR_MS ? 60_000 : HOUR_MS;
      options.ttl = Math.ceil(Math.min(longest, (performance.now() - began) * KEEP_FACTOR));
      return servers;
    },
  });
}

async function readHour({ db, runs }: Store, since: number): Promise<HourByServer> {
  const servers: HourByServer = new Map();
  for (const [server, counts] of await countRuns(db, since, since + HOUR_MS)) {
    const latest = await runs.list({ server, since, until: since + HOUR_MS - 1 }, { limit: SAMPLE });
    const durations = latest.runs.flatMap((run) => run.durationMs ?? []).sort((a, b) => a - b);
    servers.set(server, { ...counts, medianMs: durations[Math.floor(durations.length / 2)] ?? null });
  }
  return servers;
}
