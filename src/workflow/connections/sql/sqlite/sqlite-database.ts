import { resolve as resolvePath } from 'node:path';
import { Cancellation } from '../../../../base/cancellation.ts';
import { PatchbayError } from '../../../../base/errors.ts';
import type { ConnectionSurroundings } from '../../connection.ts';
import {
  connectionClosed,
  connectionLost,
  noRoomForRows,
  noTurn,
  refusedBy,
  tooManyRows,
  type Verdict,
} from '../failures.ts';
import type { Query, QueryResult, Session, SqlDatabase } from '../sql-database.ts';
import { Turns } from '../turns.ts';
import type { Failure, Operation } from './messages.ts';
import type { Job, Runner } from './runner.ts';
import { RunnerPool } from './runner-pool.ts';
import { toParameter, withExactNumbers } from './sqlite-values.ts';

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
  readonly #pool: RunnerPool;
  readonly #readers = new Turns(MOST_LONE_READERS, () =>
    noTurn(this.#name, 'Give slow queries an index or a "timeout".'),
  );
  /** SQLite has one writer at a time, and a queue here is fairer than polling for its lock. */
  readonly #writer = new Turns(1, () =>
    noTurn(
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
    this.#pool = new RunnerPool(resolvePath(workspaceDir, path), limits.reply, ({ text }) => {
      if (this.#slow.size >= MOST_REMEMBERED_SLOW) this.#slow.clear();
      this.#slow.set(text, (this.#slow.get(text) ?? 0) + 1);
    });
  }

  query(query: Query, cancellation: Cancellation): Promise<QueryResult> {
    const alone = query.write || (this.#slow.get(query.text) ?? 0) >= SLOW_AFTER;
    return alone ? this.#alone(query, cancellation) : this.#ask(undefined, 'read', query, cancellation);
  }

  async begin(write: boolean, cancellation: Cancellation): Promise<Session> {
    const { runner, giveBack } = await this.#borrow(write, cancellation);
    const session: Session = {
      query: (query, during) => this.#ask(runner, query.write ? 'change' : 'query', query, during),
      command: async (text) => void (await this.#ask(runner, 'command', control(text), new Cancellation())),
      commit: async (during) => void (await this.#ask(runner, 'command', { ...control('commit'), write }, during)),
      end: () => this.#ask(runner, 'close', control(''), new Cancellation()).then(giveBack, giveBack),
    };
    try {
      // Taking the lock first means that a read followed by a write cannot fail halfway for want of it.
      await this.#ask(runner, 'open', control(write ? 'begin immediate' : 'begin'), cancellation);
      return session;
    } catch (error) {
      await session.end();
      throw error;
    }
  }

  async test(): Promise<string> {
    const text = "select sqlite_version() as version, count(*) as tables from sqlite_schema where type = 'table'";
    const [found] = (await this.query(control(text), new Cancellation())).rows;
    return `Opened ${this.#writtenPath} with SQLite ${found?.version}. Tables: ${found?.tables}.`;
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#pool.close();
  }

  async #alone(query: Query, cancellation: Cancellation): Promise<QueryResult> {
    const { runner, giveBack } = await this.#borrow(query.write, cancellation);
    return this.#ask(runner, query.write ? 'write' : 'read', query, cancellation).finally(giveBack);
  }

  async #borrow(write: boolean, cancellation: Cancellation): Promise<{ runner: Runner; giveBack(): void }> {
    const turns = write ? this.#writer : this.#readers;
    await turns.take(cancellation);
    if (this.#closed) {
      turns.giveBack();
      throw connectionClosed(this.#name);
    }
    const runner = this.#pool.borrow();
    const giveBack = (): void => {
      this.#pool.giveBack(runner);
      turns.giveBack();
    };
    return { runner, giveBack };
  }

  /** Without a process of its own, the job goes to the shared one. */
  #ask(own: Runner | undefined, operation: Operation, query: Query, cancellation: Cancellation): Promise<QueryResult> {
    return new Promise((resolve, reject) => {
      cancellation.throwIfCancelled();
      if (this.#closed) throw connectionClosed(this.#name);
      let pieces = '';
      const whileWanted = (work: () => void): void => {
        try {
          if (!job.abandoned) work();
        } catch (error) {
          job.abandoned = true;
          pieces = '';
          reject(noRoomForRows(error, operation === 'write'));
        }
      };
      const job: Job = {
        operation,
        text: query.text,
        values: query.values.map(toParameter),
        abandoned: false,
        runner: undefined,
        takePiece: (json) =>
          whileWanted(() => {
            query.allowance?.take(json.length);
            pieces += json;
          }),
        succeed: (rows, changes, bytes, stalled) => {
          stopListening();
          if (!stalled) this.#slow.delete(query.text);
          whileWanted(() => {
            if (!rows) query.allowance?.takeParsed(pieces);
            else if (rows.length > 0) query.allowance?.take(bytes);
            resolve({ rows: withExactNumbers(rows ?? JSON.parse(pieces)), changes });
          });
        },
        fail: (failure) => {
          stopListening();
          reject(this.#explain(failure, operation, query.write));
        },
        again: () => {
          stopListening();
          resolve(this.query(query, cancellation));
        },
      };
      const stopListening = cancellation.onCancel((reason) => {
        reject(reason);
        job.abandoned = true;
        // The shared process is stopped only once this job is known to be the one that holds it up.
        if (own || job.runner?.slowJob === job) job.runner?.stop();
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
    if (code === 'MISSING_FILE') return new PatchbayError('connection_failed', `${file} does not exist. ${remedy}`);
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
