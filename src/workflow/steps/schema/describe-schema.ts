import { PatchbayError } from '../../../base/errors.ts';
import { matchesGlobIgnoringCase } from '../../../base/glob.ts';
import type { Connection } from '../../connections/connection.ts';
import { explore, type Snapshot, withinTimeLimit } from '../../connections/sql/explore/explored-database.ts';
import { namesOfTable } from '../../connections/sql/explore/hiding.ts';
import { suggestTables } from '../../connections/sql/explore/nearest.ts';
import { spellingFor } from '../../connections/sql/explore/spelling.ts';
import type { SurveyedTable } from '../../connections/sql/explore/survey.ts';
import type { Transaction } from '../../connections/sql/transaction.ts';
import type { StepContext } from '../../engine/step-context.ts';
import { commonValues } from './common-values.ts';
import { Links } from './links.ts';
import { overview } from './overview.ts';
import { indexTables, type TableIndex } from './table-search.ts';
import { TableText } from './table-text.ts';
import { fitting, TOKEN_BUDGET } from './token-budget.ts';

const MOST_FOUND = 10;
const MOST_JOINING = 6;
const MOST_NAMED = 20;
const MOST_DETAILED = 20;

/** What is worked out once for each reading of the catalogue. */
interface Prepared {
  links: Links;
  text: TableText;
  index: Promise<TableIndex>;
  overview?: string;
}

const preparations = new WeakMap<Snapshot, Prepared>();

export function describeSchema(
  connection: Connection<'sql'>,
  { search, tables: wanted }: { search: string; tables: string[] },
  context: StepContext,
): Promise<string> {
  return withinTimeLimit(context, async (cancellation) => {
    const explored = await explore(connection);
    const transaction = context.held?.get(connection) as Transaction | undefined;
    const snapshot = await connection.health.observe(() => explored.current(cancellation, transaction));
    const { survey, visible, misspelling } = snapshot;
    if (misspelling)
      throw new PatchbayError('invalid_definition', `On the connection "${connection.name}", ${misspelling}`);
    if (visible.length === 0) return `${survey.product}. There is no table or view that can be read.`;
    let prepared = preparations.get(snapshot);
    if (!prepared) {
      const links = new Links(visible);
      prepared = { links, text: new TableText(spellingFor(explored, survey), links), index: indexTables(visible) };
      preparations.set(snapshot, prepared);
    }
    const { links, text } = prepared;
    const index = await prepared.index;
    const parts: string[] = [];
    if (wanted.length > 0) {
      const source = transaction ?? explored.database;
      const detail = async (table: SurveyedTable) => {
        const values = await commonValues(table, text.spelling, source, explored.hiding, cancellation);
        context.host.sensitive?.learn(Object.fromEntries(values));
        return text.detail(table, values);
      };
      parts.push(await details(wanted, visible, text, detail));
    }
    if (search) {
      const found = index.find(search);
      if (found.length === 0) context.trace.note({ insight: { emptySearch: search.slice(0, 2000) } });
      parts.push(searchResult(found, visible, prepared));
    }
    if (parts.length === 0) prepared.overview ??= overview(visible, text, links);
    return `${survey.product}\n${parts.join('\n') || prepared.overview}`;
  });
}

async function details(
  wanted: string[],
  tables: SurveyedTable[],
  text: TableText,
  detail: (table: SurveyedTable) => Promise<string>,
): Promise<string> {
  const chosen = new Set<SurveyedTable>();
  const notes: string[] = [];
  for (const given of wanted.slice(0, 5 * MOST_DETAILED)) {
    const name = given.trim().slice(0, 200);
    const pattern = name.replace(/["`[\]]/g, '');
    const exact = tables.filter(
      (table) => (table.inPath && table.name === name) || text.spelling.table(table) === name,
    );
    const matches = (table: SurveyedTable) => namesOfTable(table).some((one) => matchesGlobIgnoringCase(pattern, one));
    const found = exact.length > 0 ? exact : tables.filter(matches);
    for (const table of found) chosen.add(table);
    if (found.length === 0 && notes.length < MOST_DETAILED)
      notes.push(
        `There is no table "${name}". ${suggestTables(pattern.split('.').at(-1) ?? '', tables, text.spelling)}`,
      );
  }
  if (chosen.size === 0) throw new PatchbayError('not_found', notes.join('\n'));
  const blocks: string[] = [];
  for (const table of [...chosen].slice(0, MOST_DETAILED)) blocks.push(await detail(table));
  const shown = fitting(blocks, TOKEN_BUDGET);
  const rest = [...chosen].slice(shown.length);
  if (rest.length > 0) notes.push(`Ask again for the rest: ${nameSome(rest, text)}`);
  if (wanted.length > 5 * MOST_DETAILED) notes.push(`Only the first ${5 * MOST_DETAILED} names were looked up.`);
  return [...shown, ...notes].join('\n');
}

function nameSome(tables: SurveyedTable[], { spelling }: TableText): string {
  const more = tables.length - MOST_NAMED;
  return tables.slice(0, MOST_NAMED).map(spelling.table).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function searchResult(found: SurveyedTable[], tables: SurveyedTable[], { text, links }: Prepared): string {
  if (found.length === 0) return `Nothing matches. Try other words. Tables include: ${nameSome(tables, text)}`;
  const lines = fitting(found.slice(0, MOST_FOUND).map(text.line), TOKEN_BUDGET / 2);
  const [shown, rest] = [found.slice(0, lines.length), found.slice(lines.length)];
  const joining = links.joining(shown);
  const joiningLines = fitting(joining.slice(0, MOST_JOINING).map(text.line), TOKEN_BUDGET / 3);
  if (joining.length > 0) lines.push('Joined to these:', ...joiningLines);
  if (joining.length > joiningLines.length)
    lines.push(`Also joined: ${nameSome(joining.slice(joiningLines.length), text)}`);
  const others = rest.filter((table) => !joining.includes(table));
  if (others.length > 0) lines.push(`Also matching: ${nameSome(others, text)}`);
  return lines.join('\n');
}
