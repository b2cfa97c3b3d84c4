import { type ExactNumber, exactNumber } from '../../../base/exact-json.ts';
import type { Dialect } from '../../../workflow/connections/sql/dialect.ts';
import type { LiteralType, LiteralUse } from '../../../workflow/connections/sql/literal-rules.ts';
import { type Token, tokenize } from '../../../workflow/connections/sql/tokens.ts';

type Value = string | number | ExactNumber;

/** A value in a statement that an argument could take the place of. A whole `IN` list is one. */
export interface Literal extends LiteralUse {
  value: Value | Value[];
  start: number;
  end: number;
  /** The keyword of the clause that it is in, such as `where`. */
  clause: string;
  /** What compares it, such as `>=`, `like`, `between` or its `and`. */
  operator?: string;
  /** The name on the other side. */
  subject?: string;
}

interface Scalar extends Pick<Literal, 'type' | 'digits' | 'start' | 'end'> {
  value: Value;
  /** The indexes of its first and last tokens. */
  first: number;
  last: number;
}

const words = (list: string): Set<string> => new Set(list.split(' '));
const NUMBER = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?![\p{L}\p{N}_$.])/iuy;
const CLAUSES = words('select from join on where group having order partition limit offset fetch values');
const COUNTS = words('limit offset fetch');
/** After any other word, a string or a number is an alias, a setting, or of a type that is not known here. */
const BEFORE_VALUE = words(
  'select distinct where on having and or not when then else case between like ilike glob regexp rlike to is limit offset first next by from for in zone div mod',
);
const TYPE_WORDS = words('date time timestamp interval');
const SIZED_TYPES = words(
  'decimal dec numeric char character varchar varying nchar binary bit float time timestamp timestamptz datetime',
);
const UNITS = words('year month day hour minute second');
const COMPARISON = /^([<>=!~]+|~\*|!~\*|like|ilike|glob|regexp|rlike|between|in)$/;

export function findLiterals(sql: string, dialect: Dialect): Literal[] {
  const tokens = tokenize(sql, dialect);
  const at = (index: number): string => tokens[index]?.text ?? '';
  const scalarAt = (index: number) => readScalar(sql, tokens, index, dialect);
  const literals: Literal[] = [];
  const outer: { clause: string; holdsValues: boolean }[] = [];
  let level = { clause: '', holdsValues: true };

  for (let index = 0; index < tokens.length; index++) {
    const [before, here] = [at(index - 1), at(index)];
    // The FROM of `extract(year from x)` and of `is distinct from` starts no clause.
    const isOperator = here === 'from' && level.clause !== 'select';
    if (CLAUSES.has(here) && before !== '.' && !isOperator)
      level.clause = before === 'distinct' && here === 'on' ? 'group' : here;
    if (here === '(' || here === '[') {
      outer.push(level);
      const holdsValues = here === '(' ? !SIZED_TYPES.has(before) || !/^\d/.test(at(index + 1)) : before === 'array';
      const isCall = tokens[index - 1]?.type === 'word' && !['by', 'on', 'rollup', 'cube'].includes(before);
      level = { clause: isCall && ['group', 'order'].includes(level.clause) ? 'call' : level.clause, holdsValues };
    } else if (here === ')' || here === ']') level = outer.pop() ?? level;

    const { clause, holdsValues } = level;
    const list = here === '(' && before === 'in' ? readList(index + 1, at, scalarAt) : undefined;
    const found = list ?? scalarAt(index);
    if (!found) continue;
    const [left, right] = [at(found.first - 1), at(found.last + 1)];
    const comparison = comparisonBefore(sql, tokens, list ? index : found.first);
    index = found.last;
    const isPosition = ['group', 'order'].includes(clause) && ['by', ',', '('].includes(left) && !isArithmetic(right);
    if (!holdsValues || (isPosition && !list) || right === 'preceding' || right === 'following') continue;
    const { first, last, ...literal } = found;
    const compared = (comparison !== undefined || COUNTS.has(clause)) && !isArithmetic(right);
    // In `LIMIT 20, 10` the first number is the offset.
    const role = clause === 'limit' && right === ',' ? 'offset' : clause;
    const castTo = right === '::' ? at(last + 2) : undefined;
    const operator = left === 'interval' ? left : undefined;
    literals.push({ ...literal, clause: role, compared, castTo, operator, ...(compared && comparison) });
  }
  return literals;
}

const isArithmetic = (text: string): boolean => /^[-+*/%|^&]$/.test(text);

function readScalar(sql: string, tokens: Token[], first: number, { literals: rules }: Dialect): Scalar | undefined {
  const [before, token, next] = [tokens[first - 1], tokens[first], tokens[first + 1]];
  if (!token) return undefined;
  const startsValue =
    before?.type === 'symbol'
      ? ![')', ']', '.'].includes(before.text) && !(before.text === '&' && tokens[first - 2]?.text === 'u')
      : before?.type === 'word' &&
        (BEFORE_VALUE.has(before.text) || (before.text === 'interval' && rules.intervalTakesValue));
  if (!startsValue) return undefined;

  const isTyped = TYPE_WORDS.has(token.text) && !(token.text === 'interval' && rules.intervalTakesValue);
  const last = isTyped ? first + 1 : first;
  const quoted = tokens[last];
  if (quoted?.type === 'quoted') {
    const [value, after] = [rules.readText(quoted.text), tokens[last + 1]];
    const goesOn = after?.text.startsWith("'") || after?.text === '.' || (isTyped && UNITS.has(after?.text ?? ''));
    if (value === undefined || goesOn) return undefined;
    return {
      type: isTyped ? (token.text as LiteralType) : 'text',
      value,
      first,
      last,
      start: token.start,
      end: quoted.end,
    };
  }

  const isNegative = token.text === '-' && next !== undefined;
  NUMBER.lastIndex = isNegative ? next.start : token.start;
  const unsigned = NUMBER.exec(sql)?.[0];
  if (unsigned === undefined) return undefined;
  const end = NUMBER.lastIndex;
  let lastOfNumber = first;
  while ((tokens[lastOfNumber]?.end ?? end) < end) lastOfNumber++;
  const digits = (isNegative ? '-' : '') + unsigned.replace(/^\./, '0.').replace(/\.(?!\d)/, '');
  const type = /^\d+$/.test(unsigned) ? 'integer' : 'decimal';
  return { type, digits, value: exactNumber(digits), first, last: lastOfNumber, start: token.start, end };
}

/** The items of `IN (…)`, if all are text or all are numbers. */
function readList(from: number, at: (index: number) => string, scalarAt: (index: number) => Scalar | undefined) {
  const items: Scalar[] = [];
  for (let item = scalarAt(from); item; item = scalarAt(item.last + 2)) {
    const [head = item] = items;
    if (item.digits ? !head.digits : item.type !== 'text' || head.digits) return undefined;
    items.push(item);
    const after = at(item.last + 1);
    if (after === ',') continue;
    if (after !== ')') return undefined;
    const type = items.some((each) => each.type === 'decimal') ? 'decimal' : head.type;
    return { ...head, type, value: items.map(({ value }) => value), last: item.last, end: item.end };
  }
  return undefined;
}

/** How far back the BETWEEN of an AND, or the name inside a call, is looked for. */
const NEARBY = 12;

function comparisonBefore(
  sql: string,
  tokens: Token[],
  index: number,
): Pick<Literal, 'operator' | 'subject'> | undefined {
  const at = (place: number): string => tokens[place]?.text ?? '';
  let start = index - 1;
  let operator = at(start);
  if (operator === 'and') {
    do start--;
    while (start > index - NEARBY && !['between', 'and', 'or'].includes(at(start)));
    if (at(start) !== 'between') return undefined;
  } else {
    while (/^[-<>=!~#@]$/.test(at(start - 1))) operator = at(--start) + operator;
    if (!COMPARISON.test(operator)) return undefined;
  }
  const nearby = tokens.slice(Math.max(0, start - NEARBY), at(start - 1) === 'not' ? start - 1 : start);
  const boundary = nearby.findLastIndex(({ text }) => text !== 'from' && BEFORE_VALUE.has(text));
  const name = nearby.findLast(
    ({ type, text }, place) =>
      place > boundary &&
      !['::', 'as'].includes(nearby[place - 1]?.text ?? '') &&
      (type === 'word' ? !/^(\d|(as|end|interval)$)/.test(text) : type === 'quoted' && !text.startsWith("'")),
  );
  return { operator, subject: name && sql.slice(name.start, name.end) };
}
