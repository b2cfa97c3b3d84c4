import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../base/errors.ts';
import type { PlainObject } from '../base/plain-object.ts';
import { formatDuration } from '../base/quantities.ts';
import type { Exchange, Link } from './link.ts';
import type { ServiceHealth } from './service-health.ts';
import type { ServiceSettings } from './service-schema.ts';
import { isForgotten, notSent, rpcCodeOf } from './wire.ts';

const BACKOFF = { firstMs: 250, longestLocalMs: 30_000, longestRemoteMs: 10_000 };
/** A service that stays up this long, or answers a call, starts its backoff afresh. */
const STABLE_MS = 10_000;
/** For this long after a service is lost, a call waits for it to come back. */
const CALL_WAITS_MS = 5000;
const MISSED_CHECKS = 3;

export interface Supervised {
  dial(cancellation: Cancellation): Promise<Link>;
  /** Makes a new link ready for calls. */
  prepare(link: Link): Promise<void>;
  checked(link: Link): void;
}

/** Keeps one service connected for ever: starts it, checks it, and starts it again when it is lost. */
export class Supervisor {
  link: Link | undefined;
  readonly #service: Supervised;
  readonly #settings: ServiceSettings;
  readonly #health: ServiceHealth;
  /** Those that are finishing their calls too. */
  readonly #open = new Set<Link>();
  readonly #waiting = new Set<() => void>();
  #attempt: { done: Promise<void>; cancellation: Cancellation } | undefined;
  /** Of the next check while it is up, and of the next try while it is down. */
  #timer: NodeJS.Timeout | undefined;
  #failures = 0;
  #changedAt = Date.now();
  #closed = false;

  constructor(service: Supervised, settings: ServiceSettings, health: ServiceHealth) {
    this.#service = service;
    this.#settings = settings;
    this.#health = health;
  }

  /** Tries to connect now. Settles when that try has ended, either way. */
  connect(): Promise<void> {
    if (this.#closed) return Promise.resolve();
    clearTimeout(this.#timer);
    this.#health.nextTry = undefined;
    const cancellation = new Cancellation();
    this.#attempt ??= { done: this.#try(cancellation), cancellation };
    return this.#attempt.done;
  }

  /** Calls in flight finish on the old connection. */
  async restart(why: string): Promise<void> {
    this.#attempt?.cancellation.cancel(new PatchbayError('cancelled', why));
    await this.#attempt?.done;
    const old = this.link;
    this.#setLink(undefined);
    this.#failures = 0;
    this.#health.restarting(why);
    // An idle process goes first, since the new one may need its port or its lock.
    if (old?.oldest) old.retire();
    else await old?.close();
    if (!this.link) await this.connect();
  }

  async request(method: string, params: PlainObject, exchange: Exchange, resent = false): Promise<PlainObject> {
    const link = this.link ?? (await this.#comeBack(exchange.cancellation));
    try {
      const result = await link.request(method, params, exchange);
      this.#failures = 0;
      return result;
    } catch (thrown) {
      const error = toPatchbayError(thrown);
      if (!isForgotten(error) || resent) {
        if (link.wire.kind !== 'stdio' && isUnreachable(error)) this.lost(link, error.message);
        throw error;
      }
      this.#failures = 0;
      this.lost(link, error.message);
      return this.request(method, params, exchange, true);
    }
  }

  lost(link: Link, why: string): void {
    if (link !== this.link) return;
    if (Date.now() - this.#changedAt > STABLE_MS) this.#failures = 0;
    this.#setLink(undefined);
    link.retire();
    this.#down(why);
  }

  linkClosed(link: Link, why: string): void {
    this.#open.delete(link);
    this.lost(link, why);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#setLink(undefined);
    this.#attempt?.cancellation.cancel(new PatchbayError('cancelled', 'The service was stopped.'));
    await this.#attempt?.done;
    await Promise.all([...this.#open].map((link) => link.close()));
  }

  async #try(cancellation: Cancellation): Promise<void> {
    const { startTimeout } = this.#settings;
    const late = `It did not answer within ${formatDuration(startTimeout)}. If it needs longer, raise "startTimeout".`;
    const timer = setTimeout(() => cancellation.cancel(new PatchbayError('timeout', late)), startTimeout);
    let link: Link | undefined;
    try {
      link = await this.#service.dial(cancellation);
      this.#open.add(link);
      const began = performance.now();
      await cancellation.race(this.#service.prepare(link));
      cancellation.throwIfCancelled();
      if (!this.#open.has(link)) throw notSent(link.wire.ending ?? 'The connection was closed.');
      this.#setLink(link);
      this.#health.answered(performance.now() - began);
      this.#checkLater(link, 0);
    } catch (thrown) {
      await link?.close();
      const error = cancellation.reason ?? toPatchbayError(thrown);
      if (error.code !== 'cancelled' && !this.#closed) this.#down(error.message);
    } finally {
      clearTimeout(timer);
      this.#attempt = undefined;
    }
  }

  #down(why: string): void {
    const longestMs = this.#settings.url ? BACKOFF.longestRemoteMs : BACKOFF.longestLocalMs;
    const delayMs = this.#failures === 0 ? 0 : Math.min(BACKOFF.firstMs * 2 ** (this.#failures - 1), longestMs);
    this.#failures++;
    this.#health.failed('down', why);
    this.#health.nextTry = new Date(Date.now() + delayMs);
    this.#timer = setTimeout(() => this.connect(), delayMs);
  }

  #setLink(link: Link | undefined): void {
    clearTimeout(this.#timer);
    this.link = link;
    this.#changedAt = Date.now();
    if (link || this.#closed) for (const wake of this.#waiting) wake();
  }

  async #comeBack(cancellation: Cancellation): Promise<Link> {
    let timer: NodeJS.Timeout | undefined;
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
      timer = setTimeout(resolve, Math.max(0, this.#changedAt + CALL_WAITS_MS - Date.now()));
    });
    this.#waiting.add(wake);
    await cancellation.race(woken).finally(() => {
      clearTimeout(timer);
      this.#waiting.delete(wake);
    });
    if (this.link) return this.link;
    const { status, lastError = '' } = this.#health.current;
    throw notSent(`The service is ${status}. ${lastError} See "patchbay status".`);
  }

  #checkLater(link: Link, missed: number, busyWith?: Exchange): void {
    this.#timer = setTimeout(() => this.#check(link, missed, busyWith), this.#settings.checkEvery);
  }

  /** A server with one thread cannot answer while it works, so it is not hung while the call that it had goes on. */
  async #check(link: Link, missed: number, busyWith = missed === 0 ? link.oldest : undefined): Promise<void> {
    const began = performance.now();
    const error = await link.ask(link.modern ? 'server/discover' : 'ping', {}, this.#settings.checkEvery).then(
      () => undefined,
      // A server that does not know the method has answered all the same.
      (thrown) => (rpcCodeOf(thrown) === undefined ? toPatchbayError(thrown) : undefined),
    );
    if (link !== this.link) return;
    if (!error) {
      this.#health.answered(performance.now() - began);
      this.#service.checked(link);
      this.#checkLater(link, 0);
    } else if (isForgotten(error) || isUnreachable(error)) this.lost(link, error.message);
    else if (missed + 1 < MISSED_CHECKS || (busyWith && busyWith === link.oldest)) {
      this.#health.failed('degraded', error.message);
      this.#checkLater(link, missed + 1, busyWith);
    } else {
      this.lost(link, `It failed ${missed + 1} checks in a row. ${error.message}`);
      await link.close();
    }
  }
}

function isUnreachable({ code }: PatchbayError): boolean {
  return code === 'service_unavailable' || code === 'unauthorized';
}
