import { hash } from 'node:crypto';
import { CompiledQuery } from 'kysely';
import {
  type RateLimiterAbstract,
  RateLimiterMemory,
  RateLimiterPostgres,
  RateLimiterRes,
} from 'rate-limiter-flexible';
import type { Store } from './store.ts';

export interface Quota {
  count: number;
  periodMs: number;
}

/** Counts events in fixed periods: in memory for one process, and in PostgreSQL for replicas. */
export class Counters {
  readonly #store: Store;
  readonly #limiters = new Map<string, RateLimiterAbstract>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Counts one. Past the quota it gives the time until the period ends. */
  async take(key: string, quota: Quota): Promise<number | undefined> {
    try {
      await this.#limiter(quota).consume(digestOf(key));
      return undefined;
    } catch (refusal) {
      if (refusal instanceof RateLimiterRes) return Math.max(1, refusal.msBeforeNext);
      throw refusal;
    }
  }

  async giveBack(key: string, quota: Quota): Promise<void> {
    const limiter = this.#limiter(quota);
    // The period may have ended meanwhile, and the next must not start in credit.
    if ((await limiter.reward(digestOf(key))).consumedPoints < 0) await limiter.penalty(digestOf(key));
  }

  #limiter({ count, periodMs }: Quota): RateLimiterAbstract {
    const keyPrefix = `${count}/${periodMs}`;
    const limiter =
      this.#limiters.get(keyPrefix) ?? this.#open({ keyPrefix, points: count, duration: periodMs / 1000 });
    this.#limiters.set(keyPrefix, limiter);
    return limiter;
  }

  #open(options: { keyPrefix: string; points: number; duration: number }): RateLimiterAbstract {
    const { db, backend } = this.#store;
    if (backend.kind !== 'postgres') return new RateLimiterMemory(options);
    const query = async ({ text, values }: { text: string; values: unknown[] }) => {
      const { rows, numAffectedRows } = await db.executeQuery(CompiledQuery.raw(text, values));
      return { rows, rowCount: Number(numAffectedRows ?? rows.length) };
    };
    const table = { tableName: 'rate_limits', tableCreated: true };
    return new RateLimiterPostgres({ ...options, ...table, storeClient: { query }, storeType: 'pool' });
  }
}

/** Strangers choose some keys, so each is made short and plain. */
const digestOf = (key: string): string => hash('sha256', key, 'base64url');
