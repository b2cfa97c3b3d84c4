import { estimateTokens } from '../../../base/token-estimate.ts';
import type { SurveyedTable } from '../../connections/sql/explore/survey.ts';
import { groupBy } from '../../connections/sql/schema.ts';
import type { Links } from './links.ts';
import type { TableText } from './table-text.ts';
import { fitting, TOKEN_BUDGET } from './token-budget.ts';

const NEXT = 'Give "search" to find tables, or "tables" for their columns.';
const MOST_GROUPS = 40;

/** The most detailed description of every table that fits the budget. */
export function overview(tables: SurveyedTable[], text: TableText, links: Links): string {
  const whole = allWithin(tables, text.line);
  if (whole) return whole.join('\n');
  const opening = `${tables.length} tables and views, too many to give with their columns. ${NEXT}`;
  const listed =
    allWithin(tables, (table) => text.heading(table))?.join('\n') ?? allWithin(tables, text.spelling.table)?.join(', ');
  if (listed) return `${opening}\n${listed}`;

  const weight = (table: SurveyedTable): number => links.to(table).length + Math.log10(1 + (table.rows ?? 0));
  const ranked = [...tables].sort((a, b) => weight(b) - weight(a));
  const names = fitting(ranked.map(text.spelling.table), TOKEN_BUDGET / 2);
  const groups = [...groupBy(ranked.slice(names.length), prefixOf)].sort(([, a], [, b]) => b.length - a.length);
  const counts = groups.slice(0, MOST_GROUPS).map(([prefix, members]) => `${prefix}* (${members.length})`);
  const rest = `The other ${tables.length - names.length}, by how their names start: ${counts.join(', ')}`;
  return `${opening}\nThe largest and most referenced: ${names.join(', ')}\n${rest}${groups.length > MOST_GROUPS ? ', …' : ''}`;
}

function allWithin(tables: SurveyedTable[], write: (table: SurveyedTable) => string): string[] | undefined {
  const texts: string[] = [];
  let left = TOKEN_BUDGET;
  for (const table of tables) {
    const text = write(table);
    left -= estimateTokens(text) + 1;
    if (left < 0) return undefined;
    texts.push(text);
  }
  return texts;
}

const prefixOf = ({ inPath, schema, name }: SurveyedTable): string =>
  inPath ? (/^(?:[A-Za-z][a-z]*_?|.{1,2})/u.exec(name)?.[0] ?? '') : `${schema}.`;
