import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../base/errors.ts';
import type { PlainObject } from '../base/exact-json.ts';
import { formatDuration } from '../base/quantities.ts';
import type { ServiceSettings } from '../workflow/definition/service-schema.ts';
import type { RequestContext, ServiceConnection } from './connection.ts';
import type { ServiceHealth } from './service-health.ts';
import { isForgotten, notSent, rpcCodeOf } from './transport.ts';

const BACKOFF = { firstMs: 250, longestLocalMs: 30_000, longestRemoteMs: 10_000 };
/** A service that stays up this long, or answers a call, starts its backoff afresh. */
const STABLE_MS = 10_000;
/** For this long after a service is lost, a call waits for it to come back. */
const CALL_WAITS_MS = 5000;
const MISSED_CHECKS = 3;

export interface Supervised {
  connect(cancellation: Cancellation): Promise<ServiceConnection>;
  /** Makes a new connection ready for calls. */
  prepare(connection: ServiceConnection): Promise<void>;
  checked(connection: ServiceConnection): void;
}

/** Keeps one service connected for ever: starts it, checks it, and starts it again when it is lost. */
export class Supervisor {
  connection: ServiceConnection | undefined;
  readonly #service: Supervised;
  readonly #settings: ServiceSettings;
  readonly #health: ServiceHealth;
  /** Those that are finishing their calls too. */
  readonly #open = new Set<ServiceConnection>();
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
    const old = this.connection;
    this.#setConnection(undefined);
    this.#failures = 0;
    this.#health.restarting(why);
    // An idle process goes first, since the new one may need its port or its lock.
    if (old?.oldest) old.retire();
    else await old?.close();
    if (!this.connection) await this.connect();
  }

  async request(method: string, params: PlainObject, context: RequestContext, resent = false): Promise<PlainObject> {
    const connection = this.connection ?? (await this.#comeBack(context.cancellation));
    try {
      const result = await connection.request(method, params, context);
      this.#failures = 0;
      return result;
    } catch (thrown) {
      const error = toPatchbayError(thrown);
      if (!isForgotten(error) || resent) {
        if (connection.transport.kind !== 'stdio' && isUnreachable(error)) this.lost(connection, error.message);
        throw error;
      }
      this.#failures = 0;
      this.lost(connection, error.message);
      return this.request(method, params, context, true);
    }
  }

  lost(connection: ServiceConnection, why: string): void {
    if (connection !== this.connection) return;
    if (Date.now() - this.#changedAt > STABLE_MS) this.#failures = 0;
    this.#setConnection(undefined);
    connection.retire();
    this.#down(why);
  }

  connectionClosed(connection: ServiceConnection, why: string): void {
    this.#open.delete(connection);
    this.lost(connection, why);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#setConnection(undefined);
    this.#attempt?.cancellation.cancel(new PatchbayError('cancelled', 'The service was stopped.'));
    await this.#attempt?.done;
    await Promise.all([...this.#open].map((connection) => connection.close()));
  }

  async #try(cancellation: Cancellation): Promise<void> {
    const { startTimeout } = this.#settings;
    const late = `It did not answer within ${formatDuration(startTimeout)}. If it needs longer, raise "startTimeout".`;
    const timer = setTimeout(() => cancellation.cancel(new PatchbayError('timeout', late)), startTimeout);
    let connection: ServiceConnection | undefined;
    try {
      connection = await this.#service.connect(cancellation);
      this.#open.add(connection);
      const began = performance.now();
      await cancellation.race(this.#service.prepare(connection));
      cancellation.throwIfCancelled();
      if (!this.#open.has(connection)) throw notSent(connection.transport.ending ?? 'The connection was closed.');
      this.#setConnection(connection);
      this.#health.answered(performance.now() - began);
      this.#checkLater(connection, 0);
    } catch (thrown) {
      await connection?.close();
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

  #setConnection(connection: ServiceConnection | undefined): void {
    clearTimeout(this.#timer);
    this.connection = connection;
    this.#changedAt = Date.now();
    if (connection || this.#closed) for (const wake of this.#waiting) wake();
  }

  async #comeBack(cancellation: Cancellation): Promise<ServiceConnection> {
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
    if (this.connection) return this.connection;
    const { status, lastError = '' } = this.#health.current;
    throw notSent(`The service is ${status}. ${lastError} See "patchbay status".`);
  }

  #checkLater(connection: ServiceConnection, missed: number, busyWith?: RequestContext): void {
    this.#timer = setTimeout(() => this.#check(connection, missed, busyWith), this.#settings.checkEvery);
  }

  /** A server with one thread cannot answer while it works, so it is not hung while the call that it had goes on. */
  async #check(
    connection: ServiceConnection,
    missed: number,
    busyWith = missed === 0 ? connection.oldest : undefined,
  ): Promise<void> {
    const began = performance.now();
    const error = await connection
      .ask(connection.modern ? 'server/discover' : 'ping', {}, this.#settings.checkEvery)
      .then(
        () => undefined,
        // A server that does not know the method has answered all the same.
        (thrown) => (rpcCodeOf(thrown) === undefined ? toPatchbayError(thrown) : undefined),
      );
    if (connection !== this.connection) return;
    if (!error) {
      this.#health.answered(performance.now() - began);
      this.#service.checked(connection);
      this.#checkLater(connection, 0);
    } else if (isForgotten(error) || isUnreachable(error)) this.lost(connection, error.message);
    else if (missed + 1 < MISSED_CHECKS || (busyWith && busyWith === connection.oldest)) {
      this.#health.failed('degraded', error.message);
      this.#checkLater(connection, missed + 1, busyWith);
    } else {
      this.lost(connection, `It failed ${missed + 1} checks in a row. ${error.message}`);
      await connection.close();
    }
  }
}

function isUnreachable({ code }: PatchbayError): boolean {
  return code === 'service_unavailable' || code === 'unauthorized';
}
