import { isAbsolute, relative, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { Document, isCollection, type YAMLMap } from 'yaml';
import { PatchbayError } from '../../base/errors.ts';
import { type Limits, limitsSchema } from '../../base/limits.ts';
import { suggestName } from '../../base/nearest-name.ts';
import type { PlainObject } from '../../base/plain-object.ts';
import { safeNames } from '../../base/safe-names.ts';
import { dialectOfUrl, sqlKindsByDialect } from '../../connections/sql/kinds.ts';
import { distinctNames } from '../../connections/sql/rows.ts';
import type { Dialect } from '../../connections/sql/sql-database.ts';
import { escapeTemplate } from '../../expression/template.ts';
import { type Imported, MOST_TOOLS_LISTED } from '../imported.ts';
import { readMysqlTables } from './mysql-tables.ts';
import { readPostgresTables } from './postgres-tables.ts';
import { readSqliteTables } from './sqlite-tables.ts';
import { labelOf, type Table } from './table.ts';
import { CONNECTION, MOST_FILTERS, toolsFor } from './table-tools.ts';

export interface DatabaseImportOptions {
  /** A PostgreSQL or MySQL URL, or the path of a SQLite file. A relative path starts at the workspace. */
  source: string;
  id: string;
  workspaceDir: string;
  /** Names or patterns of the tables and views to import. All of them by default. */
  tables?: string[];
  /** Adds insert, update and delete tools. */
  write?: boolean;
  limits?: Limits;
}

const READERS = { sqlite: readSqliteTables, postgres: readPostgresTables, mysql: readMysqlTables };
const PRODUCTS = { sqlite: 'SQLite', postgres: 'PostgreSQL', mysql: 'MySQL' };

/** Reads a database's schema, changing nothing, and writes the text of a server with tools for its tables and views. */
export async function importDatabase(options: DatabaseImportOptions): Promise<Imported> {
  const { source, id, write = false } = options;
  const dialect = dialectOf(source);
  const chosen = choose(await readTables(dialect, options), options.tables ?? []);
  const tables = chosen.filter(({ fault }) => !fault);
  if (tables.length === 0) {
    const remedy = 'Check that it is the right database, and that this user may select from its tables.';
    throw new PatchbayError('invalid_request', `The database has no table or view that can be read. ${remedy}`);
  }

  const tools = nameTools(tables, dialect, write);
  const count = Object.keys(tools).length;
  const variable = `DATABASE_URL_${id.toUpperCase().replaceAll('-', '_')}`;
  const address = dialect === 'sqlite' ? escapeTemplate(pathInFile(options)) : `\${{ env.${variable} }}`;
  const server = {
    description: `The tables of the ${PRODUCTS[dialect]} database ${id}.`,
    discovery: count > MOST_TOOLS_LISTED ? 'search' : undefined,
    connections: { [CONNECTION]: { [dialect]: address } },
    tools,
  };
  return {
    servers: [{ id, source: toYaml(server), tools: count }],
    secrets: dialect === 'sqlite' ? {} : { [variable]: source },
    notes: notesOn(tables, count, write),
    skipped: chosen.flatMap((table) => (table.fault ? [{ what: labelOf(table), reason: table.fault }] : [])),
  };
}

function dialectOf(source: string): Dialect {
  const dialect = dialectOfUrl(source);
  const scheme = /^([\w+:.-]+):\/\//.exec(source)?.[1];
  if (dialect || !scheme) return dialect ?? 'sqlite';
  const remedy = 'Give the path of a SQLite file, or a postgres:// or mysql:// URL.';
  throw new PatchbayError('invalid_request', `A ${scheme}:// URL cannot be imported. ${remedy}`);
}

async function readTables(dialect: Dialect, options: DatabaseImportOptions): Promise<Table[]> {
  const { source, id, workspaceDir, limits = limitsSchema.parse({}) } = options;
  // No error from the drivers quotes the password, and nothing else here is recorded.
  const surroundings = { name: id, workspaceDir, limits, addSecret() {} };
  const database = sqlKindsByDialect[dialect].open({ [dialect]: source }, surroundings);
  return READERS[dialect](database).finally(() => database.close());
}

function choose(tables: Table[], patterns: string[]): Table[] {
  if (patterns.length === 0) return tables;
  const chosen = new Set<Table>();
  for (const pattern of patterns) {
    const isMatch = picomatch(pattern, { nocase: true, dot: true, bash: true });
    const found = tables.filter((table) => isMatch(labelOf(table)));
    if (found.length === 0) {
      const suggestion = suggestName(pattern, tables.map(labelOf));
      throw new PatchbayError('not_found', `No table or view matches "${pattern}". ${suggestion}`.trim());
    }
    for (const table of found) chosen.add(table);
  }
  return tables.filter((table) => chosen.has(table));
}

function nameTools(tables: Table[], dialect: Dialect, write: boolean): PlainObject {
  const entries = tables.flatMap((table) => {
    const words = labelOf(table).replace(/([a-z\d])([A-Z])/g, '$1_$2');
    return Object.entries(toolsFor(table, dialect, write)).map(([verb, tool]) => ({
      key: `${verb}_${words.toLowerCase()}`,
      tool,
    }));
  });
  const names = safeNames(distinctNames(entries.map(({ key }) => key)));
  return Object.fromEntries(entries.map(({ tool }, index) => [names[index], tool]));
}

/** A file inside the workspace moves with it. */
function pathInFile({ source, workspaceDir }: DatabaseImportOptions): string {
  const absolute = resolve(workspaceDir, source);
  const inside = relative(workspaceDir, absolute).split(sep);
  return inside[0] === '..' || isAbsolute(inside.join(sep)) ? absolute : `./${inside.join('/')}`;
}

function notesOn(tables: Table[], count: number, write: boolean): string[] {
  const notes: string[] = [];
  const note = (text: string, concerned: Table[]): void => {
    if (concerned.length > 0) notes.push(`${text}: ${concerned.map(labelOf).join(', ')}.`);
  };
  if (count > MOST_TOOLS_LISTED) {
    notes.push(`${count} tools would crowd a model's context, so the server has "discovery: search".`);
  }
  const keyless = tables.filter(({ isView, columns }) => !isView && !columns.some(({ keyPosition }) => keyPosition));
  note(`These tables have no primary key, so no ${write ? 'get, update or delete' : 'get'} tool`, keyless);
  const wide = tables.filter(({ columns }) => columns.length > MOST_FILTERS);
  note(`These can be filtered by at most ${MOST_FILTERS} of their columns`, wide);
  return notes;
}

/** Each argument's schema takes one line, as a person would write it. */
function toYaml(server: { tools: PlainObject }): string {
  const document = new Document(server, { aliasDuplicateObjects: false });
  for (const { value: tool } of (document.get('tools') as YAMLMap<unknown, YAMLMap>).items) {
    const input = tool?.get('input') as YAMLMap;
    const schemas = (input.get('properties') as YAMLMap).items.map(({ value }) => value);
    for (const node of [...schemas, input.get('required')]) if (isCollection(node)) node.flow = true;
  }
  return document.toString({ lineWidth: 0 });
}
