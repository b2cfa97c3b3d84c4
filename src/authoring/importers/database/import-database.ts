import { PatchbayError } from '../../../base/errors.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import { matchesGlobIgnoringCase } from '../../../base/glob.ts';
import { suggestName } from '../../../base/nearest-name.ts';
import { safeNames } from '../../../base/safe-names.ts';
import { looksSecret } from '../../../workflow/connections/sql/explore/secret-columns.ts';
import { distinctNames } from '../../../workflow/connections/sql/rows.ts';
import { type Column, labelOf, type Table } from '../../../workflow/connections/sql/schema.ts';
import { type Imported, MOST_TOOLS_LISTED } from '../imported.ts';
import { connectionTo, kindOf, toYaml, withDatabase } from './database-source.ts';
import { type ExploringOptions, importForExploring } from './import-for-exploring.ts';
import { notesOn } from './import-notes.ts';
import { tableInToolNames } from './readable-names.ts';
import { CONNECTION, type ToolOptions, toolsFor } from './table-tools.ts';

export interface DatabaseImportOptions extends ExploringOptions {
  /** Names or patterns of the tables and views to import. All of them by default. */
  tables?: string[];
  /** Adds insert, update and delete tools. */
  write?: boolean;
  /** Writes the two tools for exploring, in place of tools for each table. */
  explore?: boolean;
}

/** Reads a database's schema, changing nothing, and writes the text of a server with tools for its tables and views. */
export async function importDatabase(options: DatabaseImportOptions): Promise<Imported> {
  const { source, id, write = false } = options;
  if (options.explore && (write || options.tables?.length)) {
    const message = '--explore reads every table that is not hidden, so it takes neither --write nor --table.';
    throw new PatchbayError('invalid_request', `${message} To leave a table out, name it with --hide.`);
  }
  if (options.explore)
    return { ...(await importForExploring(options)), options: { explore: true, hide: options.hide } };
  if (options.hide?.length || options.createReader)
    throw new PatchbayError('invalid_request', '--hide and --create-reader are for exploring. Add --explore.');
  const { dialect } = kindOf(source);
  const { routines, search, tables: found } = await withDatabase(options, dialect.readSchema);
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
  const { connection, secrets } = connectionTo(options);
  const server = {
    description: `The tables of the ${dialect.product} database ${id}.`,
    discovery: count > MOST_TOOLS_LISTED ? 'search' : undefined,
    connections: { [CONNECTION]: connection },
    tools,
  };
  return {
    servers: [{ id, source: toYaml(server), tools: count }],
    options: { tables: options.tables, allowColumns: options.allowColumns, write },
    secrets,
    notes: notesOn(tables, routines, count, toolOptions),
    skipped: chosen.flatMap((table) => (table.fault ? [{ what: labelOf(table), reason: table.fault }] : [])),
  };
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
