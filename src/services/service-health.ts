import type { Log } from '../base/log.ts';
import type { Secrets } from '../base/secrets.ts';
import type { Health } from '../workflow/tools/provider.ts';
import { ServiceLog } from './service-log.ts';

const KEPT_SAMPLES = 120;
const LINES_IN_HEALTH = 20;
const FLOOD_SHOWN_MS = 10_000;

/** The outcome of one check, or of one try at connecting. */
export interface HealthSample {
  at: string;
  status: Health['status'];
  latencyMs?: number;
  error?: string;
}

/** What is known of one service's state, and how it came to be so. */
export class ServiceHealth {
  readonly log: ServiceLog;
  readonly history: HealthSample[] = [];
  /** What is wrong with its lists, while it answers all the same. */
  listFaults: string[] = [];
  nextTry: Date | undefined;
  readonly #id: string;
  readonly #secrets: Secrets;
  readonly #mainLog: Log;
  #now: Omit<HealthSample, 'at'> = { status: 'starting' };
  #lastError: string | undefined;
  #floodedAt = 0;

  constructor(id: string, { secrets, log }: { secrets: Secrets; log: Log }) {
    this.log = new ServiceLog(secrets);
    this.#id = id;
    this.#secrets = secrets;
    this.#mainLog = log;
  }

  get current(): Health {
    const { status, error, latencyMs } = this.#withFaults();
    const log = this.log.after(this.log.count - LINES_IN_HEALTH).map((line) => line.text);
    return { status, lastError: error ?? this.#lastError, latencyMs, nextTry: this.nextTry?.toISOString(), log };
  }

  answered(latencyMs: number): void {
    if (this.#now.error) this.#mainLog.info(`${this.#id} answers again.`, { server: this.#id });
    this.#note({ status: 'healthy', latencyMs: Math.round(latencyMs * 10) / 10 });
  }

  failed(status: 'degraded' | 'down', cause: string): void {
    const error = this.#secrets.mask(cause);
    // A service that fails in the same way for days says so once.
    if (error !== this.#now.error) {
      this.log.add('patchbay', error);
      this.#mainLog.warn(`${this.#id} is ${status}. ${error}`, { server: this.#id });
    }
    this.#lastError = error;
    this.#note({ status, error });
  }

  restarting(why: string): void {
    this.log.add('patchbay', why);
    this.#note({ status: 'starting' });
  }

  flooded(): void {
    this.#floodedAt = Date.now();
  }

  #note(state: Omit<HealthSample, 'at'>): void {
    this.#now = state;
    this.history.push({ at: new Date().toISOString(), ...this.#withFaults() });
    if (this.history.length > KEPT_SAMPLES) this.history.shift();
  }

  #withFaults(): Omit<HealthSample, 'at'> {
    const flooding = Date.now() - this.#floodedAt < FLOOD_SHOWN_MS;
    const fault = flooding ? 'It floods its output, so that is read slowly and not all kept.' : this.listFaults[0];
    if (!fault || this.#now.status !== 'healthy') return this.#now;
    return { ...this.#now, status: 'degraded', error: this.#secrets.mask(fault) };
  }
}
