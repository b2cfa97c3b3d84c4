import { isAbsolute, relative, resolve, sep } from 'node:path';
import { Document, isCollection, type YAMLMap } from 'yaml';
import { PatchbayError } from '../../../base/errors.ts';
import { matchesGlobIgnoringCase } from '../../../base/glob.ts';
import { type Limits, limitsSchema } from '../../../base/limits.ts';
import { suggestName } from '../../../base/nearest-name.ts';
import type { PlainObject } from '../../../base/plain-object.ts';
import { safeNames } from '../../../base/safe-names.ts';
import { connectionKinds } from '../../../workflow/connections/kinds.ts';
import { isSqlKind, type SqlKind, schemeOf } from '../../../workflow/connections/sql/dialect.ts';
import { looksSecret } from '../../../workflow/connections/sql/explore/secret-columns.ts';
import { distinctNames } from '../../../workflow/connections/sql/rows.ts';
import { type Column, labelOf, type Schema, type Table } from '../../../workflow/connections/sql/schema.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import { type Imported, MOST_TOOLS_LISTED } from '../imported.ts';
import { notesOn } from './import-notes.ts';
import { tableInToolNames } from './readable-names.ts';
import { CONNECTION, type ToolOptions, toolsFor } from './table-tools.ts';

export interface DatabaseImportOptions {
  /** A PostgreSQL or MySQL URL, or the path of a SQLite file. A relative path starts at the workspace. */
  source: string;
  id: string;
  workspaceDir: string;
  /** Names or patterns of the tables and views to import. All of them by default. */
  tables?: string[];
  /** Names or patterns of secret-looking columns to import all the same, as `column` or `table.column`. */
  allowColumns?: string[];
  /** Adds insert, update and delete tools. */
  write?: boolean;
  limits?: Limits;
}

/** Reads a database's schema, changing nothing, and writes the text of a server with tools for its tables and views. */
export async function importDatabase(options: DatabaseImportOptions): Promise<Imported> {
  const { source, id, write = false } = options;
  const kind = kindOf(source);
  const { dialect } = kind;
  const isFile = dialect.schemes.length === 0;
  const { routines, search, tables: found } = await readSchema(kind, options);
  const chosen = choose(found, options.tables ?? []);
  const isLeftOut = secretColumnTest(chosen, options.allowColumns ?? []);
  for (const table of chosen) {
    if (table.columns.every((column) => isLeftOut(table, column)))
      table.fault ??= 'All of its columns look secret. To let one in, import again with --allow-column.';
  }
  const tables = chosen.filter(({ fault }) => !fault);
  if (tables.length === 0) {
    const remedy = 'Check that it is the right database, and that this user may select from its tables.';
    throw new PatchbayError(
      'invalid_request',
      `The database has no table or view that can be read. ${chosen[0]?.fault ?? remedy}`,
    );
  }

  const toolOptions = { dialect, search, write, isLeftOut };
  const tools = nameTools(tables, toolOptions);
  const count = Object.keys(tools).length;
  const variable = `DATABASE_URL_${id.toUpperCase().replaceAll('-', '_')}`;
  const address = isFile ? escapeTemplate(pathInFile(options)) : `\${{ env.${variable} }}`;
  const server = {
    description: `The tables of the ${dialect.product} database ${id}.`,
    discovery: count > MOST_TOOLS_LISTED ? 'search' : undefined,
    connections: { [CONNECTION]: { [kind.key]: address } },
    tools,
  };
  return {
    servers: [{ id, source: toYaml(server), tools: count }],
    secrets: isFile ? {} : { [variable]: source },
    notes: notesOn(tables, routines, count, toolOptions),
    skipped: chosen.flatMap((table) => (table.fault ? [{ what: labelOf(table), reason: table.fault }] : [])),
  };
}

function kindOf(source: string): SqlKind {
  const scheme = schemeOf(source);
  const kinds = connectionKinds.filter(isSqlKind);
  const kind = kinds.find(({ dialect: { schemes } }) => (scheme ? schemes.includes(scheme) : schemes.length === 0));
  if (kind) return kind;
  const urls = kinds.flatMap(({ dialect }) => dialect.schemes.slice(0, 1)).map((one) => `${one}://`);
  const remedy = `Give the path of a SQLite file, or a ${urls.join(' or ')} URL.`;
  throw new PatchbayError('invalid_request', `A ${scheme}:// URL cannot be imported. ${remedy}`);
}

async function readSchema(kind: SqlKind, options: DatabaseImportOptions): Promise<Schema> {
  const { source, id, workspaceDir, limits = limitsSchema.parse({}) } = options;
  // No error from the drivers quotes the password, and nothing else here is recorded.
  const surroundings = { name: id, workspaceDir, limits, addSecret() {} };
  const database = kind.open({ [kind.key]: source }, surroundings);
  return kind.dialect.readSchema(database).finally(() => database.close());
}

/** What the patterns match, by any of each thing's names. A pattern that matches nothing is an error. */
function matching<Thing>(things: Thing[], patterns: string[], namesOf: (thing: Thing) => string[], what: string) {
  const matched = new Set<Thing>();
  for (const pattern of patterns) {
    const found = things.filter((thing) => namesOf(thing).some((name) => matchesGlobIgnoringCase(pattern, name)));
    if (found.length === 0) {
      const suggestion = suggestName(pattern, things.flatMap(namesOf));
      throw new PatchbayError('not_found', `No ${what} matches "${pattern}". ${suggestion}`.trim());
    }
    for (const thing of found) matched.add(thing);
  }
  return things.filter((thing) => matched.has(thing));
}

const choose = (tables: Table[], patterns: string[]): Table[] =>
  patterns.length === 0 ? tables : matching(tables, patterns, (table) => [labelOf(table)], 'table or view');

function secretColumnTest(tables: Table[], allowed: string[]): ToolOptions['isLeftOut'] {
  const places = tables.flatMap((table) => table.columns.map(({ name }) => ({ table, name })));
  const letIn = matching(places, allowed, ({ table, name }) => [`${labelOf(table)}.${name}`, name], 'column');
  return (table: Table, { name, values }: Column) =>
    looksSecret({ table: table.name, name, holds: values.holds }) &&
    !letIn.some((place) => place.table === table && place.name === name);
}

function nameTools(tables: Table[], options: ToolOptions): PlainObject {
  const labels = tables.map(labelOf);
  // One stem for all of a table's tools, so that two tables that are spelt alike cannot swap numbers between verbs.
  const stems = distinctNames(labels.map(tableInToolNames));
  const entries = tables.flatMap((table, index) =>
    Object.entries(toolsFor(table, options)).map(([verb, tool]) => {
      const isSpelt = /[^ -~]/.test(labelOf(table));
      const title = isSpelt ? `${verb.charAt(0).toUpperCase()}${verb.slice(1)} ${labelOf(table)}` : undefined;
      return { key: `${verb}_${stems[index]}`, tool: { title, ...tool } };
    }),
  );
  const names = safeNames(entries.map(({ key }) => key));
  return Object.fromEntries(entries.map(({ tool }, index) => [names[index], tool]));
}

/** A file inside the workspace moves with it. */
function pathInFile({ source, workspaceDir }: DatabaseImportOptions): string {
  const absolute = resolve(workspaceDir, source);
  const inside = relative(workspaceDir, absolute).split(sep);
  return inside[0] === '..' || isAbsolute(inside.join(sep)) ? absolute : `./${inside.join('/')}`;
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
