import { PatchbayError } from '../../../base/errors.ts';
import { suggestName } from '../../../base/nearest-name.ts';
import { objectionToUser, someOf } from '../../../workflow/connections/sql/explore/explored-database.ts';
import { unmatchedPatterns } from '../../../workflow/connections/sql/explore/hiding.ts';
import { hiddenNames, type Survey, visibleTables } from '../../../workflow/connections/sql/explore/survey.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import type { Imported } from '../imported.ts';
import { connectionTo, type DatabaseSource, kindOf, toYaml, withDatabase } from './database-source.ts';
import { planReader } from './reader.ts';
import { CONNECTION } from './table-tools.ts';

export interface ExploringOptions extends DatabaseSource {
  /** Names or patterns of the tables, and of the columns as `table.column`, that the tools can never reach. */
  hide?: string[];
  /** Names or patterns of secret-looking columns to let in all the same, as `column` or `table.column`. */
  allowColumns?: string[];
  /** Makes a user that can only read what is not hidden, and saves its URL in place of the one given. */
  createReader?: boolean;
}

const toolsFor = (product: string) => ({
  describe_schema: {
    description: 'Tables, columns and keys. With no arguments, an overview.',
    input: {
      type: 'object',
      properties: {
        search: { type: 'string', description: 'Words to find in names and comments' },
        tables: { type: 'array', items: { type: 'string' }, description: 'Tables to detail, with common values' },
      },
    },
    steps: [{ schema: { connection: CONNECTION, search: `\${{ args.search }}`, tables: `\${{ args.tables }}` } }],
  },
  run_query: {
    description: `Runs one read-only ${product} statement. Gives CSV of up to 200 rows (NULL is an empty field), so aggregate in SQL. Read describe_schema first.`,
    input: { type: 'object', properties: { sql: { type: 'string' } }, required: ['sql'] },
    steps: [{ query: { connection: CONNECTION, sql: `\${{ args.sql }}` } }],
  },
});

/** Writes the text of a server whose two tools let a model explore a database. Only saving it makes the reader. */
export async function importForExploring(options: ExploringOptions): Promise<Imported> {
  const { id, hide = [], allowColumns: reveal = [], createReader } = options;
  const hiding = { hide, reveal };
  const explorer = await kindOf(options.source).dialect.explorer();
  const survey = await withDatabase(options, (database) => explorer.survey(database, hiding));
  assertMatched(hide, survey);
  assertMatched(
    reveal.map((pattern) => (pattern.includes('.') ? pattern : `*.${pattern}`)),
    survey,
  );
  if (visibleTables(survey).length === 0) {
    const remedy =
      'Check that it is the right database, that this user may select from it, and that not all is hidden.';
    throw new PatchbayError('invalid_request', `The database has no table or view that can be read. ${remedy}`);
  }

  const notes: string[] = [];
  const hidden = hiddenNames(survey);
  if (hidden.length > 0) {
    const rule =
      'That includes columns that look secret, unless --allow-column names them, and views of what is hidden.';
    notes.push(`These are hidden: ${someOf(hidden, 50)}. ${rule}`);
  }
  const reader = planReader(options, explorer, survey, hiding);
  const objection = reader && objectionToUser(survey);
  if (reader && objection && !createReader) {
    const remedy = 'Add --create-reader, which makes a user that cannot and saves only its URL. Or make one yourself:';
    const message = `${objection} A model's own queries must not run with such rights. ${remedy}\n\n${reader.script}`;
    throw new PatchbayError('invalid_request', message);
  }
  const made = createReader ? reader : undefined;
  if (made) notes.push(`The import makes the database user ${made.user}, and saves only its URL.`);
  else if (createReader) notes.push('A SQLite file has no users, so no reader is needed.');

  const { connection, secrets } = connectionTo({ ...options, source: made?.url ?? options.source });
  const listOf = (patterns: string[]) => (patterns.length > 0 ? patterns.map(escapeTemplate) : undefined);
  const product = survey.product.replace(/ .*/, '');
  const source = toYaml({
    description: `The ${product} database ${id}.`,
    connections: { [CONNECTION]: { ...connection, hide: listOf(hide), reveal: listOf(reveal) } },
    tools: toolsFor(product),
  });
  return { servers: [{ id, source, tools: 2 }], secrets, notes, skipped: [], prepare: made?.create };
}

function assertMatched(patterns: string[], { tables, isPartial }: Survey): void {
  const { unmatched, names } = unmatchedPatterns(patterns, tables);
  const [pattern] = unmatched;
  if (pattern === undefined || isPartial) return;
  const column = names.find((name) => name.toLowerCase().endsWith(`.${pattern.toLowerCase()}`));
  const suggestion = column
    ? `Write a column with its table, as "${column}" or "*.${pattern}".`
    : suggestName(pattern, names);
  throw new PatchbayError('not_found', `No table or column matches "${pattern}". ${suggestion}`.trim());
}
