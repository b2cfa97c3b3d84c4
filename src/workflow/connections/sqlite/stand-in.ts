import Sqlite from 'better-sqlite3';
import { type Hiding, hidesTable, markHidden } from '../sql/explore/hiding.ts';
import { mentions, wordsIn } from '../sql/explore/survey.ts';
import { quoteName } from '../sql/sql-text.ts';
import { tokenize } from '../sql/tokens.ts';
import { definitionsIn } from './definitions.ts';
import { addFunctions } from './functions.ts';
import { HiddenOrder } from './hidden-order.ts';
import { sqliteSyntax } from './syntax.ts';

const MARK = 'patchbay hides ';
const OPEN_FUNCTIONS = ['json_each', 'json_tree', 'jsonb_each', 'jsonb_tree'].map((name) => `${name}('[]')`);
const SCHEMA_FUNCTIONS = [
  'table_info',
  'table_xinfo',
  'table_list',
  'foreign_key_list',
  'index_list',
  'index_info',
].map((name) => `pragma_${name}('x')`);
const SCHEMA_PAGE = 1;

interface Instruction {
  opcode: string;
  p2: number;
  p4: string | null;
}

interface Entry {
  name: string;
  type: string;
  sql: string;
}

const quote = (name: string): string => quoteName(name, sqliteSyntax);
const denied = (what: string): Error =>
  Object.assign(new Error(`permission denied for ${what}`), { code: 'SQLITE_AUTH' });

/**
 * SQLite has no grants, so a statement is first compiled against an empty copy of the schema. There a hidden table does
 * not exist, and a hidden column is computed from a marked text. The copy has no indexes or constraints to take
 * shortcuts through, so any statement whose result depends on that column has the mark in its program.
 */
export class StandIn {
  readonly #real: Sqlite.Database;
  readonly #hiding: Hiding;
  readonly #order: HiddenOrder;
  readonly #copy = addFunctions(new Sqlite(':memory:'));
  /** Virtual tables that may be opened, as a program names them. */
  readonly #open = new Set<string | null>();

  constructor(real: Sqlite.Database, hiding: Hiding) {
    this.#real = real;
    this.#hiding = hiding;
    this.#order = new HiddenOrder(real);
    for (const source of [...OPEN_FUNCTIONS, ...(hiding.hide.length > 0 ? [] : SCHEMA_FUNCTIONS)]) this.#allow(source);
  }

  /** What to run in place of a statement that has passed `check`. */
  unordered(sql: string): string {
    return withoutExplain(sql) === sql ? this.#order.withoutIt(sql) : sql;
  }

  /** Throws unless the statement keeps to what is not hidden. */
  check(sql: string): void {
    for (const { opcode, p2, p4 } of this.#compile(withoutExplain(sql))) {
      if (p4?.startsWith?.(MARK)) throw denied(`column ${p4.slice(MARK.length)}`);
      const readsSchema = opcode === 'OpenRead' && p2 === SCHEMA_PAGE && this.#hiding.hide.length > 0;
      if (readsSchema || (opcode === 'VOpen' && !this.#open.has(p4))) throw denied("SQLite's own tables");
    }
  }

  close(): void {
    this.#copy.close();
  }

  /** Tables are copied as statements ask for them, since a file may have thousands. */
  #compile(sql: string): Instruction[] {
    for (;;) {
      try {
        return this.#copy.prepare<[], Instruction>(`explain ${sql}`).all();
      } catch (error) {
        const missing = /^no such table: (?:main\.)?(.*)$/is.exec((error as Error).message)?.[1];
        if (missing === undefined || !this.#add(missing)) throw error;
      }
    }
  }

  #allow(source: string): void {
    for (const { opcode, p4 } of this.#compile(`select * from ${source}`)) if (opcode === 'VOpen') this.#open.add(p4);
  }

  #describe(name: string) {
    const entry = this.#real
      .prepare<[string], Entry>(
        `select t.name, t.type, s.sql from pragma_table_list(?) t join sqlite_schema s on s.name = t.name and s.type <> 'trigger'
        where t.schema = 'main' and t.type <> 'shadow' and t.name not like 'sqlite\\_%' escape '\\'`,
      )
      .get(name);
    if (!entry) return undefined;
    const rows = this.#real
      .prepare<[string], { name: string; type: string; pk: number; kind: number }>(
        'select name, type, pk, hidden as kind from pragma_table_xinfo(?) where hidden <> 1',
      )
      .all(entry.name);
    const definitions = rows.some(({ kind }) => kind > 1) ? definitionsIn(entry.sql) : [];
    const columns = rows.map((row, at) => ({ ...row, formula: row.kind > 1 ? definitions[at] : null, hidden: false }));
    const table = { ...entry, schema: 'main', columns, hidden: false };
    markHidden(table, this.#hiding);
    return table;
  }

  #add(wanted: string): boolean {
    const table = this.#describe(wanted);
    if (!table || table.hidden) return false;
    const { name, type, sql, columns } = table;
    const markOf = (column: string): string => `lower('${`${MARK}${name}.${column}`.replaceAll("'", "''")}')`;
    const hidesSome = columns.some(({ hidden }) => hidden);
    if (type === 'virtual') {
      if (hidesSome || this.#indexesHidden(table)) return false;
      this.#copy.prepare(sql).run();
      this.#allow(quote(name));
    } else if (type === 'view') {
      const body = sql.slice(tokenize(sql, sqliteSyntax).find(({ text }) => text === 'as')?.end);
      const names = columns.map((column) => quote(column.name)).join(', ');
      const shown = columns.map((column) => (column.hidden ? markOf(column.name) : quote(column.name)));
      const select = hidesSome
        ? `with patchbay_view(${names}) as (${body}\n) select ${shown} from patchbay_view`
        : body;
      this.#copy.prepare(`create view ${quote(name)}(${names}) as ${select}`).run();
      this.#order.noteView(name, `with patchbay_view(${names}) as (${body}\n) select * from patchbay_view`);
    } else {
      const list = columns.map((column) => quote(column.name) + (column.hidden ? ` as (${markOf(column.name)})` : ''));
      // A hidden key may be the rowid under another name.
      const open = columns.some(({ hidden, pk }) => hidden && pk) && columns.findIndex(({ hidden }) => !hidden);
      if (open !== false) list[open] += ' primary key';
      this.#copy.prepare(`create table ${quote(name)}(${list})${open === false ? '' : ' without rowid'}`).run();
      if (hidesSome)
        this.#order.noteTable(
          name,
          columns.flatMap((column) => (column.hidden ? column.name : [])),
        );
    }
    return true;
  }

  /** A full-text index can take its content from another table or a view, which its definition then names. */
  #indexesHidden({ name, sql }: Entry): boolean {
    const words = wordsIn(sql);
    const others = this.#real
      .prepare<[], string>("select name from sqlite_schema where type in ('table', 'view')")
      .pluck()
      .all();
    return others.some((other) => {
      if (other === name || !mentions(words, other)) return false;
      if (hidesTable(this.#hiding, { schema: 'main', name: other })) return true;
      const source = this.#describe(other);
      if (source?.type === 'virtual') return /fts\d(vocab|aux)/i.test(sql);
      const used = source?.columns.filter((column) => mentions(words, column.name)) ?? [];
      try {
        if (used.length > 0) this.check(`select ${used.map((column) => quote(column.name))} from ${quote(other)}`);
        return false;
      } catch {
        return true;
      }
    });
  }
}

function withoutExplain(sql: string): string {
  if (!/explain/i.test(sql)) return sql;
  const [first, second, third] = tokenize(sql, sqliteSyntax);
  return first?.text === 'explain' ? sql.slice((second?.text === 'query' ? third : first)?.end) : sql;
}
