import type { Cancellation } from '../../base/cancellation.ts';

export interface Member {
  close(): Promise<void>;
}

interface Entry<Held> {
  key: string;
  member: Held;
  calls: number;
  idleTimer?: NodeJS.Timeout;
  closed?: Promise<void>;
}

export interface Lease<Held> {
  member: Held;
  /** No later call gets this member, and it closes when its calls have ended. */
  retire(): void;
  release(): void;
}

/** One member for each active caller, up to a number. Idle ones close, and make way for newcomers. */
export class CallerPool<Held extends Member> {
  readonly #limits: { max: number; idle: number };
  /** The least recently used first. */
  readonly #current = new Map<string, Entry<Held>>();
  /** With those that are retired or closing, which hold their place until they are gone. */
  readonly #alive = new Set<Entry<Held>>();
  readonly #waiting = new Set<() => void>();

  constructor(limits: { max: number; idle: number }) {
    this.#limits = limits;
  }

  get members(): Held[] {
    return [...this.#current.values()].map(({ member }) => member);
  }

  /** Waits for a place while every one is busy. */
  async lease(key: string, open: () => Held, cancellation: Cancellation): Promise<Lease<Held>> {
    while (!this.#current.has(key) && this.#alive.size >= this.#limits.max) await this.#waitForPlace(cancellation);
    const entry = this.#current.get(key) ?? { key, member: open(), calls: 0 };
    this.#current.delete(key);
    this.#current.set(key, entry);
    this.#alive.add(entry);
    clearTimeout(entry.idleTimer);
    entry.calls++;
    return { member: entry.member, retire: () => this.#retire(entry), release: () => this.#release(entry) };
  }

  retire(isOver: (member: Held) => boolean): void {
    for (const entry of this.#current.values()) if (isOver(entry.member)) this.#retire(entry);
  }

  async close(): Promise<void> {
    this.#current.clear();
    await Promise.all([...this.#alive].map((entry) => this.#close(entry)));
  }

  async #waitForPlace(cancellation: Cancellation): Promise<void> {
    const closing = [...this.#alive].filter(({ closed }) => closed).length;
    const idle = [...this.#current.values()].find(({ calls }) => calls === 0);
    if (idle && closing <= this.#waiting.size) this.#retire(idle);
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.#waiting.add(wake);
    await cancellation.race(woken).finally(() => this.#waiting.delete(wake));
  }

  #release(entry: Entry<Held>): void {
    if (--entry.calls > 0) return;
    if (this.#current.get(entry.key) !== entry || this.#waiting.size > 0) this.#retire(entry);
    else entry.idleTimer = setTimeout(() => this.#retire(entry), this.#limits.idle).unref();
  }

  #retire(entry: Entry<Held>): void {
    if (this.#current.get(entry.key) === entry) this.#current.delete(entry.key);
    if (entry.calls === 0) void this.#close(entry);
  }

  #close(entry: Entry<Held>): Promise<void> {
    clearTimeout(entry.idleTimer);
    const gone = (): void => {
      this.#alive.delete(entry);
      const waiting = [...this.#waiting];
      this.#waiting.clear();
      for (const wake of waiting) wake();
    };
    entry.closed ??= entry.member.close().then(gone, gone);
    return entry.closed;
  }
}
