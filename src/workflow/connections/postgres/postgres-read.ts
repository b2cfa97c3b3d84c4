import pg from 'pg';
import { serialize } from 'pg-protocol';
import type { RowSink } from '../sql/server/driver.ts';
import { Columns, type RowListener } from './postgres-rows.ts';
import type { TypeCatalogue } from './postgres-values.ts';

/** A rollback undoes all that a read-only transaction can leave in a session, except these locks. */
export const UNLOCK = 'select pg_catalog.pg_advisory_unlock_all()';

const MOST_PREPARED = 200;
/** A statement keeps the parameter types that it was prepared with, even after a column's type has changed. */
const LONGEST_KEPT_MS = 60_000;
/** What a kept statement may fail with once its tables have changed, or it has been deallocated. */
const MAY_BE_OUTDATED = /^(0A|22|26|42)/;

const { prepareValue } = (pg as unknown as { utils: { prepareValue(value: unknown): unknown } }).utils;

/** The messages around a read. Without a prefix, their statements are unnamed, and so must always be parsed. */
function surroundings(prefix: string, parse: boolean): { before: Buffer; after: Buffer } {
  const run = (name: string, text: string): Buffer[] => {
    const statement = prefix && prefix + name;
    const parsing = parse ? [serialize.parse({ name: statement, text })] : [];
    return [...parsing, serialize.bind({ statement }), serialize.execute()];
  };
  return {
    before: Buffer.concat(run('begin', 'begin read only')),
    after: Buffer.concat([...run('rollback', 'rollback'), ...run('unlock', UNLOCK), serialize.sync()]),
  };
}

const PREFIX = 'patchbay_';
const [UNNAMED, FIRST, LATER] = [surroundings('', true), surroundings(PREFIX, true), surroundings(PREFIX, false)];

interface Prepared {
  name: string;
  parameterTypes: number[];
  columns: Columns | undefined;
}

export interface Read {
  text: string;
  values: unknown[];
  /** The types that the values were spelt for, if any of them depends on its type. */
  parameterTypes: number[] | undefined;
  catalogue: TypeCatalogue;
  sink: RowSink;
}

/** `outdated` gave no rows, and is worth another try from the start. After `unclean`, the connection needs a reset. */
export type Outcome = 'done' | 'unclean' | 'outdated';

/**
 * Sends a read with its own begin, rollback and unlocking, all in one write with one Sync. That is one round trip, and a
 * pooler in transaction mode keeps it on one session.
 */
export class Reader {
  /** Takes the rows of the read in progress. */
  onRow: RowListener | undefined;
  /** How many statements of the latest read the server has bound. */
  bound = 0;
  readonly #client: pg.Client;
  readonly #keepsStatements: boolean;
  readonly #prepared = new Map<string, Prepared>();
  #preparedSince: number | undefined;
  #onParameterTypes: ((types: number[]) => void) | undefined;

  /** Behind a pooler the session changes between reads, so no statement can be kept there. */
  constructor(client: pg.Client, keepsStatements: boolean) {
    this.#client = client;
    this.#keepsStatements = keepsStatements;
    client.connection.on('bindComplete', () => this.bound++);
    client.connection.on('parameterDescription', ({ dataTypeIDs }) => this.#onParameterTypes?.(dataTypeIDs));
  }

  /** For when the server has dropped every prepared statement. */
  forget(): void {
    this.#prepared.clear();
    this.#preparedSince = undefined;
  }

  /** Any failure leaves the transaction open. */
  read({ text, values, parameterTypes, catalogue, sink }: Read): Promise<Outcome> {
    const { before, after } = !this.#keepsStatements ? UNNAMED : this.#preparedSince === undefined ? FIRST : LATER;
    const messages = [...this.#closeOldStatements(), before];
    const kept = this.#prepared.get(text);
    const statement = kept ?? this.#prepare(text, messages);
    messages.push(serialize.bind({ statement: statement.name, values, valueMapper: prepareValue }));
    messages.push(serialize.execute(), after);

    const wasMisspelt = (): boolean => !!parameterTypes && String(parameterTypes) !== String(statement.parameterTypes);
    let outdated = kept !== undefined && wasMisspelt();
    let completed = 0;
    this.#onParameterTypes = (types) => {
      statement.parameterTypes = types;
      outdated = wasMisspelt();
    };
    this.onRow = (bytes, offset) => {
      if (completed === 1 && !outdated) sink((rows) => statement.columns?.writeRow(rows, bytes, offset));
    };
    return new Promise((resolve, reject) => {
      const end = (outcome: Outcome | Error): void => {
        this.onRow = undefined;
        this.#onParameterTypes = undefined;
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const exchange = {
        submit: (connection: pg.Connection) => void connection.stream.write(Buffer.concat(messages)),
        handleRowDescription({ fields }: { fields: pg.FieldDef[] }) {
          statement.columns = new Columns(fields, catalogue);
        },
        handleCommandComplete: () => completed++,
        handleEmptyQuery: () => completed++,
        handleCopyData() {},
        handleReadyForQuery: () => end(outdated ? 'outdated' : 'done'),
        handleError: (error: pg.DatabaseError) => {
          const failedToBind = this.bound < 2 && MAY_BE_OUTDATED.test(error.code ?? '');
          if (outdated || (failedToBind && (kept || (before === LATER.before && this.bound === 0)))) end('outdated');
          else end(completed > 1 ? 'unclean' : error);
        },
      };
      this.#client.query(exchange);
    });
  }

  #prepare(text: string, messages: Buffer[]): Prepared {
    const name = this.#keepsStatements ? PREFIX + this.#prepared.size : '';
    const statement: Prepared = { name, parameterTypes: [], columns: undefined };
    messages.push(serialize.parse({ name, text }), serialize.describe({ type: 'S', name }));
    if (this.#keepsStatements) this.#prepared.set(text, statement);
    return statement;
  }

  #closeOldStatements(): Buffer[] {
    const now = performance.now();
    this.#preparedSince ??= now;
    if (this.#prepared.size < MOST_PREPARED && now - this.#preparedSince < LONGEST_KEPT_MS) return [];
    const closings = [...this.#prepared.values()].map(({ name }) => serialize.close({ type: 'S', name }));
    this.#prepared.clear();
    this.#preparedSince = now;
    return closings;
  }
}
