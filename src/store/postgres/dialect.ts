import {
  type ColumnDefinitionNode,
  DataTypeNode,
  PostgresDialect,
  type PostgresPoolClient,
  PostgresQueryCompiler,
  type QueryCompiler,
  RawNode,
} from 'kysely';
import type pg from 'pg';
import type { PatchbayError } from '../../base/errors.ts';
import { storeError } from '../store-error.ts';
import { isConnectionFault } from './connections.ts';

const MOST_PREPARED = 200;

/** Makes PostgreSQL treat the store's queries as SQLite does, so that they are written once. */
export class StoreDialect extends PostgresDialect {
  /** While `outage` gives an error, queries fail with it at once. */
  constructor(pool: pg.Pool, outage: () => PatchbayError | undefined) {
    const names = new Map<string, string>();
    const connect = async (): Promise<PostgresPoolClient> => {
      const failure = outage();
      if (failure) throw failure;
      return adapt(await pool.connect().catch(unreachable), names);
    };
    super({ pool: { connect, end: () => pool.end() } });
  }

  override createQueryCompiler(): QueryCompiler {
    return new BytewiseCompiler();
  }
}

/** Ids must sort by their bytes, whatever language the database sorts in. */
class BytewiseCompiler extends PostgresQueryCompiler {
  protected override visitColumnDefinition(node: ColumnDefinitionNode): void {
    const isText = DataTypeNode.is(node.dataType) && node.dataType.dataType === 'text';
    super.visitColumnDefinition(isText ? { ...node, dataType: RawNode.createWithSql('text collate "C"') } : node);
  }
}

function adapt(client: pg.PoolClient, names: Map<string, string>): PostgresPoolClient {
  let broken: PatchbayError | undefined;
  const query = async (text: string, values: unknown[]): Promise<pg.QueryResult> => {
    if (broken) throw broken;
    // An insert's plan does not depend on its values, so it is parsed and planned once for each connection.
    if (!names.has(text) && names.size < MOST_PREPARED && text.startsWith('insert')) names.set(text, `s${names.size}`);
    try {
      return await client.query({ text, name: names.get(text), values: values.map(withoutNul) });
    } catch (error) {
      if (!isConnectionFault(error)) throw error;
      broken = storeError(error, 'reach its database');
      throw broken;
    }
  };
  // The store uses no cursors, which are the other form of `query`.
  return { query: query as unknown as PostgresPoolClient['query'], release: () => client.release(!!broken) };
}

/** PostgreSQL's text cannot hold NUL. JSON escapes it, so records keep theirs; only a name or a title is changed. */
const withoutNul = (value: unknown): unknown =>
  typeof value === 'string' && value.includes('\0') ? value.replaceAll('\0', '\uFFFD') : value;

function unreachable(error: unknown): never {
  throw storeError(error, 'reach its database');
}
