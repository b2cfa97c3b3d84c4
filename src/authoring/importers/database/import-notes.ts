import { labelOf, type Table } from '../../../workflow/connections/sql/schema.ts';
import { MOST_TOOLS_LISTED } from '../imported.ts';
import { mustBeGiven, type ToolOptions } from './table-tools.ts';

const MOST_ROUTINES_NAMED = 30;

/** What the database has that the tools do not show. */
export function notesOn(tables: Table[], routines: string[], toolCount: number, options: ToolOptions): string[] {
  const { write, isLeftOut } = options;
  const notes: string[] = [];
  const note = (text: string, names: string[], remedy = ''): void => {
    if (names.length > 0) notes.push(`${text}: ${names.join(', ')}. ${remedy}`.trimEnd());
  };
  const where = (test: (table: Table) => boolean): string[] => tables.filter(test).map(labelOf);
  const leftOut = (table: Table) => table.columns.filter((column) => isLeftOut(table, column));
  if (toolCount > MOST_TOOLS_LISTED) {
    notes.push(`${toolCount} tools would crowd a model's context, so the server has "discovery: search".`);
  }

  const secrets = tables.flatMap((table) => leftOut(table).map(({ name }) => `${labelOf(table)}.${name}`));
  const example = /^[\w.]+$/.test(secrets[0] ?? '') ? secrets[0] : '<table>.<column>';
  note(
    'These columns look secret, so they are left out',
    secrets,
    `To let one in, import again with --allow-column ${example}.`,
  );

  const byKey = write ? 'get, update or delete' : 'get';
  note(
    `These tables have no primary key, so no ${byKey} tool`,
    where(({ isView, keySize }) => !isView && keySize === 0),
  );
  const lacksKey = (table: Table): boolean =>
    table.columns.filter((column) => column.keyPosition > 0 && !isLeftOut(table, column)).length < table.keySize;
  note(`A column of their key is left out or cannot be read, so these have no ${byKey} tool`, where(lacksKey));
  const lacksValue = (table: Table): boolean => write && !table.isView && leftOut(table).some(mustBeGiven);
  note('A new row needs a column that is left out, so these have no insert tool', where(lacksValue));

  const more = routines.length - MOST_ROUTINES_NAMED;
  const named = more > 0 ? [...routines.slice(0, MOST_ROUTINES_NAMED), `and ${more} more`] : routines;
  note('These functions and procedures get no tool', named, 'To serve one, write a tool whose "sql" step calls it.');
  return notes;
}
