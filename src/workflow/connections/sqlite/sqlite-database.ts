import { resolve as resolvePath } from 'node:path';
import { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { Semaphore } from '../../../base/semaphore.ts';
import type { ConnectionSurroundings } from '../connection.ts';
import { tableFrom } from '../sql/explore/table-collector.ts';
import {
  busyTooLong,
  connectionClosed,
  connectionLost,
  noRoomForRows,
  refusedBy,
  tooManyRows,
  type Verdict,
} from '../sql/failures.ts';
import { rowsFrom } from '../sql/row-collector.ts';
import { select } from '../sql/schema.ts';
import type { Query, QueryResult, Session, SqlDatabase } from '../sql/sql-database.ts';
import type { Failure, Operation } from './messages.ts';
import { ProcessPool } from './process-pool.ts';
import type { Job, QueryProcess } from './query-process.ts';
import { toParameter, withExactNumber } from './sqlite-values.ts';

/** Slow reads and read-only transactions each take a process. */
const MOST_LONE_READERS = 8;
/** A busy machine makes any read slow once in a while. */
const SLOW_AFTER = 2;
const MOST_REMEMBERED_SLOW = 1000;

const control = (text: string): Query => ({ text, values: [], write: false });

/** A SQLite file. Its queries run in child processes, because only ending a process can stop one. */
export class SqliteDatabase implements SqlDatabase {
  readonly #name: string;
  readonly #writtenPath: string;
  readonly #maxBytes: number;
  readonly #pool: ProcessPool;
  readonly #readers = new Semaphore(MOST_LONE_READERS, () =>
    busyTooLong(this.#name, 'Give slow queries an index or a "timeout".'),
  );
  /** SQLite has one writer at a time, and a queue here is fairer than polling for its lock. */
  readonly #writer = new Semaphore(1, () =>
    busyTooLong(
      this.#name,
      'SQLite has one writer at a time, so keep transactions short, and call no writing tool from one.',
    ),
  );
  /** How often in a row each read has been slow. Slow ones stay out of the shared process until they are quick again. */
  readonly #slow = new Map<string, number>();
  #closed = false;

  constructor(path: string, { name, workspaceDir, limits }: ConnectionSurroundings) {
    this.#name = name;
    this.#writtenPath = path;
    this.#maxBytes = limits.reply;
    this.#pool = new ProcessPool(resolvePath(workspaceDir, path), limits.reply, ({ text }) => {
      if (this.#slow.size >= MOST_REMEMBERED_SLOW) this.#slow.clear();
      this.#slow.set(text, (this.#slow.get(text) ?? 0) + 1);
    });
  }

  query(query: Query, cancellation: Cancellation): Promise<QueryResult> {
    const alone = query.write || (this.#slow.get(query.text) ?? 0) >= SLOW_AFTER;
    return alone ? this.#alone(query, cancellation) : this.#ask(undefined, 'read', query, cancellation);
  }

  async prepare({ text }: Query, cancellation: Cancellation): Promise<void> {
    await this.#ask(undefined, 'prepare', control(text), cancellation);
  }

  async begin(write: boolean, cancellation: Cancellation): Promise<Session> {
    const { child, giveBack } = await this.#borrow(write, cancellation);
    const session: Session = {
      query: (query, during) => this.#ask(child, query.write ? 'change' : 'query', query, during),
      command: async (text) => void (await this.#ask(child, 'command', control(text), new Cancellation())),
      commit: async (during) => void (await this.#ask(child, 'command', { ...control('commit'), write }, during)),
      end: () => this.#ask(child, 'close', control(''), new Cancellation()).then(giveBack, giveBack),
    };
    try {
      // Taking the lock first means that a read followed by a write cannot fail halfway for want of it.
      await this.#ask(child, 'open', control(write ? 'begin immediate' : 'begin'), cancellation);
      return session;
    } catch (error) {
      await session.end();
      throw error;
    }
  }

  async test(): Promise<string> {
    const text = "select sqlite_version() as version, count(*) as tables from sqlite_schema where type = 'table'";
    const [found] = await select<{ version: string; tables: number }>(this, text);
    return `Opened ${this.#writtenPath} with SQLite ${found?.version}. Tables: ${found?.tables}.`;
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#pool.close();
  }

  async #alone(query: Query, cancellation: Cancellation): Promise<QueryResult> {
    const { child, giveBack } = await this.#borrow(query.write, cancellation);
    return this.#ask(child, query.write ? 'write' : 'read', query, cancellation).finally(giveBack);
  }

  async #borrow(write: boolean, cancellation: Cancellation): Promise<{ child: QueryProcess; giveBack(): void }> {
    const semaphore = write ? this.#writer : this.#readers;
    await semaphore.acquire(cancellation);
    if (this.#closed) {
      semaphore.release();
      throw connectionClosed(this.#name);
    }
    const child = this.#pool.borrow();
    const giveBack = (): void => {
      this.#pool.giveBack(child);
      semaphore.release();
    };
    return { child, giveBack };
  }

  /** Without a process of its own, the job goes to the shared one. */
  #ask(
    own: QueryProcess | undefined,
    operation: Operation,
    query: Query,
    cancellation: Cancellation,
  ): Promise<QueryResult> {
    return new Promise((resolve, reject) => {
      cancellation.throwIfCancelled();
      if (this.#closed) throw connectionClosed(this.#name);
      const whileWanted = (work: () => void): void => {
        try {
          if (!job.abandoned) work();
        } catch (error) {
          job.abandoned = true;
          reject(noRoomForRows(error, operation === 'write'));
        }
      };
      const job: Job = {
        operation,
        text: query.text,
        values: query.values.map(toParameter),
        table: query.table,
        abandoned: false,
        child: undefined,
        wants: (bytes) => {
          whileWanted(() => query.allowance?.take(bytes));
          return !job.abandoned;
        },
        succeed: (json, exactCells, changes, stalled) => {
          stopListening();
          if (!stalled) this.#slow.delete(query.text);
          whileWanted(() => {
            if (!json) resolve({ rows: [], changes });
            else if (query.table) resolve({ rows: [], changes, table: tableFrom(json) });
            else resolve({ rows: rowsFrom(json, exactCells.map(withExactNumber), query.allowance), changes });
          });
        },
        fail: (failure) => {
          stopListening();
          reject(this.#explain(failure, operation, query.write));
        },
        again: () => {
          stopListening();
          resolve(
            operation === 'prepare'
              ? this.#ask(undefined, operation, query, cancellation)
              : this.query(query, cancellation),
          );
        },
      };
      const stopListening = cancellation.onCancel((reason) => {
        reject(reason);
        job.abandoned = true;
        // The shared process is stopped only once this job is known to be the one that holds it up.
        if (own || job.child?.slowJob === job) job.child?.stop();
      });
      if (own) own.add(job);
      else this.#pool.share(job);
    });
  }

  #explain({ code, message }: Failure, operation: Operation, write: boolean): PatchbayError {
    if (code === 'TOO_LARGE') return tooManyRows(this.#maxBytes, write);
    if (code === 'STOPPED') return connectionLost(this.#name, message, write && operation !== 'change');
    const file = `The SQLite file ${this.#writtenPath} of the connection "${this.#name}"`;
    const remedy = 'Check the path, which starts at the workspace.';
    if (code === 'MISSING_FILE')
      return new PatchbayError('connection_failed', `${file} does not exist. ${remedy}`, { details: { code } });
    if (code === 'SQLITE_NOTADB' || code === 'SQLITE_CANTOPEN') {
      return new PatchbayError('connection_failed', `${file} cannot be used: ${message}. ${remedy}`);
    }
    return refusedBy(this.#name, message, code, verdictOn(code, message), write);
  }
}

function verdictOn(code: string, message: string): Verdict {
  if (code.startsWith('SQLITE_BUSY')) return 'locked';
  if (code === 'SQLITE_READONLY') return 'read-only';
  return message.includes('more than one statement') ? 'several statements' : undefined;
}
