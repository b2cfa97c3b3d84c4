import { ExactNumber } from '../../../base/exact-json.ts';
import { type Token, tokenize } from '../sql/tokens.ts';
import { asNumber, Cast, isNumber, plainDigits, unbindable } from '../sql/values.ts';
import { mysqlSyntax } from './syntax.ts';

// Callers get a long key as text, and send it back so. Both databases compare such a text exactly with `=` and `<`, but in
// some other places they compare it with a number as doubles, and so match the key's neighbours.

const LONG_NUMBER = /^-?[\d.]{16,}$/;
const CONDITIONS = new Set(['where', 'on', 'having', 'case']);
/** Their result is text if one argument is. */
const CHOOSING = new Set(['coalesce', 'ifnull', 'if', 'least', 'greatest']);
/** These make a double of any text. On MySQL they may do so of a placeholder, whatever is bound to it. */
const OPERATORS = new Set(['+', '-', '*', '/', '%', 'mod']);
const CALCULATING = new Set(['abs', 'ceil', 'ceiling', 'floor', 'mod', 'round', 'truncate']);

export const WIDE_DECIMALS = `
  select distinct lower(column_name) from information_schema.columns
  where table_schema = database() and data_type = 'decimal' and numeric_precision > 15`;

const isLongKey = (value: unknown): boolean => typeof value === 'string' && LONG_NUMBER.test(value);

/** The decimal places of a number that a double may not hold. */
function placesOfLong(value: unknown): number | undefined {
  const number = value instanceof Cast && value.type === 'numeric' ? asNumber(value.value) : value;
  if (!isNumber(number)) return undefined;
  const isLong = number instanceof ExactNumber || (Math.abs(number) >= 2 ** 53 && Math.abs(number) < 1e21);
  return isLong ? plainDigits(number)?.fraction.length : undefined;
}

export const mayBeRounded = (value: unknown): boolean => isLongKey(value) || placesOfLong(value) !== undefined;

interface Bracket {
  opening: Token;
  before: string;
  isList: boolean;
  /** The commas between its items, and the brackets of the items that are rows. */
  commas: Token[];
  rowMarks: Token[];
  holdsKey: boolean;
}

/** The statement in a form that keeps its long keys and numbers exact. It is refused if it has none. */
export async function withExactKeys(
  sql: string,
  values: unknown[],
  isMariadb: boolean,
  wideDecimals: () => Promise<string[]>,
): Promise<string> {
  const tokens = tokenize(sql, mysqlSyntax);
  const at = (index: number): string => tokens[index]?.text ?? '';
  const open: Bracket[] = [];
  const edits: [Token, string][] = [];
  let [bound, inCondition, inBetween] = [0, false, false];
  let doubtful: unknown;
  let upperBoundAt = -1;
  for (const [index, token] of tokens.entries()) {
    const { text } = token;
    const before = at(index - 1);
    if (CONDITIONS.has(text)) inCondition = true;
    else if (text === 'between') inBetween = true;
    else if (text === 'and' && inBetween) [inBetween, upperBoundAt] = [false, index + 1];
    else if (text === ',') open.at(-1)?.commas.push(token);
    else if (text === '(') {
      const isList = before === 'in' && !['select', 'with', 'values'].includes(at(index + 1));
      open.push({ opening: token, before, isList, commas: [], rowMarks: [], holdsKey: false });
    } else if (text === ')') {
      const closed = open.pop();
      const outer = open.at(-1);
      if (closed?.commas.length && outer?.isList && ['(', ','].includes(closed.before)) {
        outer.rowMarks.push(closed.opening, token);
        outer.holdsKey ||= closed.holdsKey;
      } else if (isMariadb && closed?.isList && closed.holdsKey && closed.commas.length > 0) {
        edits.push(...asRows(closed));
      }
    } else if (text === '?') {
      const value = values[bound++];
      const inner = open.at(-1);
      const isOperand = OPERATORS.has(before) || OPERATORS.has(at(index + 1)) || CALCULATING.has(inner?.before ?? '');
      const places = isOperand && !isMariadb ? placesOfLong(value) : undefined;
      if (places !== undefined) edits.push([token, ` cast(? as decimal(65, ${places}))`]);
      if (!isLongKey(value)) continue;
      if (isOperand) throw inexact(value);
      if (inner) inner.holdsKey = true;
      if (!isMariadb && before === 'select' && inner?.before === 'in') throw inexact(value);
      const isSubject = ['in', 'between'].includes(at(at(index + 1) === 'not' ? index + 2 : index + 1));
      const isBound = before === 'between' || index === upperBoundAt;
      const isCase = before === 'when' && at(index + 1) === 'then';
      if (isSubject || isBound || isCase || (inCondition && CHOOSING.has(inner?.before ?? ''))) doubtful ??= value;
    }
  }
  // With an integer column these are exact, so only a statement that names a decimal one is refused.
  if (isMariadb && doubtful) {
    const names = new Set(tokens.map(({ text }) => text.replaceAll('`', '').toLowerCase()));
    if ((await wideDecimals()).some((name) => names.has(name))) throw inexact(doubtful);
  }
  edits.sort(([a], [b]) => a.start - b.start);
  const edited = edits.map(([{ start }, text], index) => sql.slice(edits[index - 1]?.[0].end ?? 0, start) + text);
  return edited.join('') + sql.slice(edits.at(-1)?.[0].end ?? 0);
}

/** MariaDB compares the rows of a subquery one by one, as `=` does. */
const asRows = ({ opening, commas, rowMarks }: Bracket): [Token, string][] => [
  [opening, '(select '],
  ...commas.map((comma): [Token, string] => [comma, ' union all select ']),
  ...rowMarks.map((mark): [Token, string] => [mark, ' ']),
];

const inexact = (value: unknown): Error =>
  unbindable(
    `The database would take the text "${String(value).slice(0, 100)}" as a double, and confuse it with its neighbours`,
    'Write its placeholder as :name::numeric, or as cast(:name as char) if it is meant as text.',
  );
