import type Sqlite from 'better-sqlite3';
import {
  bytesAsText,
  type Cell,
  numberOrText,
  TableCollector,
  type TableTerms,
} from '../sql/explore/table-collector.ts';
import { StandIn } from './stand-in.ts';

const standIns = new WeakMap<Sqlite.Database, { standIn: StandIn; version: unknown }>();

function toCell(cell: unknown): Cell {
  if (typeof cell === 'string' || cell === null) return cell;
  return Buffer.isBuffer(cell) ? bytesAsText(cell) : numberOrText(String(cell));
}

/** Runs a caller's statement, inside a transaction so that the schema stays as it was checked. */
export function readTable(
  database: Sqlite.Database,
  text: string,
  terms: TableTerms,
  maxBytes: number,
): TableCollector {
  const version = database.pragma('schema_version', { simple: true });
  let known = standIns.get(database);
  if (!known || known.version !== version) {
    known?.standIn.close();
    known = { standIn: new StandIn(database, terms.hiding), version };
    standIns.set(database, known);
  }
  known.standIn.check(text);
  const written = database.prepare<[], unknown[]>(text);
  if (!written.readonly || !written.reader)
    throw Object.assign(new Error('it would change the database'), { code: 'SQLITE_READONLY' });
  const collector = new TableCollector(terms.maxRows, maxBytes);
  collector.columns = written.columns().map(({ name }) => name);
  const unordered = known.standIn.unordered(text);
  const statement = unordered === text ? written : database.prepare<[], unknown[]>(unordered);
  for (const cells of statement.raw().safeIntegers().iterate()) if (!collector.add(cells.map(toCell))) break;
  return collector;
}
