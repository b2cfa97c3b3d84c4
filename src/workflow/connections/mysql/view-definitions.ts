import { PatchbayError } from '../../../base/errors.ts';
import type { SurveyedTable } from '../sql/explore/survey.ts';
import { select } from '../sql/schema.ts';
import type { Queryable } from '../sql/sql-database.ts';
import { quoteName } from '../sql/sql-text.ts';
import { tokenize } from '../sql/tokens.ts';
import { mysqlSyntax } from './syntax.ts';

const COLUMNS_OF_WITH = /`\((`[^`]*`,?)+\) as \(/gi;

/** For a definition from `information_schema`, where only a stored function's name is in backticks. */
export const callsStoredFunction = (definition: string): boolean =>
  definition.replace(COLUMNS_OF_WITH, '').includes('`(');

/** A view's SELECT, if this user may see it. The one in `information_schema` has lost emoji and character sets. */
export async function exactDefinitionOf(database: Queryable, view: SurveyedTable): Promise<string | undefined> {
  const path = [view.schema, view.name].map((name) => quoteName(name, mysqlSyntax)).join('.');
  try {
    const [row] = await select<{ 'Create View': string }>(database, `show create view ${path}`);
    const statement = row?.['Create View'] ?? '';
    const opening = tokenize(statement, mysqlSyntax).find(({ text }) => text === 'as');
    return opening && statement.slice(opening.end).replace(/ WITH \w+ CHECK OPTION$/, '');
  } catch (error) {
    if (error instanceof PatchbayError && error.code === 'sql_error') return undefined;
    throw error;
  }
}
