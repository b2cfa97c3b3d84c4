import { PatchbayError } from '../../../base/errors.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import type { Dialect } from './dialect.ts';
import { type Token, tokenize } from './tokens.ts';

/** `{name: SQL}`, kept when the parameter has a value, or `{item in name: SQL}`, kept when that list has the item. */
export interface OptionalPart {
  name: string;
  item: string | undefined;
  start: number;
  end: number;
  body: string;
}

/** Stands where a part was left out, until the commas around it are settled. No database takes it in a statement. */
const GAP = '\0';
const BEFORE_LIST = ['(', '[', 'set', 'select', 'distinct', 'by', 'returning', 'update'];
const AFTER_LIST = [')', ']', ';', 'where', 'from', 'returning', 'order', 'having', 'limit', 'offset'];
const EMPTY_ROW = ['(', ')', 'values', '(', ')'];

/** Every part, with those inside a part right after it. */
export function findOptionalParts(sql: string, tokens: Token[]): OptionalPart[] {
  const parts: OptionalPart[] = [];
  const open: number[] = [];
  const word = (index: number): string | undefined =>
    tokens[index]?.type === 'word' ? sql.slice(tokens[index].start, tokens[index].end) : undefined;
  for (const [index, { type, text, start, end }] of tokens.entries()) {
    if (type === 'symbol' && text === '{') open.push(index);
    const opening = type === 'symbol' && text === '}' ? open.pop() : undefined;
    if (opening === undefined) continue;
    const listed = word(opening + 2)?.toLowerCase() === 'in';
    const last = opening + (listed ? 3 : 1);
    const [name, colon] = [word(last), tokens[last + 1]];
    if (!name || colon?.text !== ':') continue;
    const item = listed ? word(opening + 1) : undefined;
    parts.push({ name, item, start: tokens[opening]?.start ?? 0, end, body: sql.slice(colon.end, start) });
  }
  return parts.sort((a, b) => a.start - b.start);
}

export function isKept({ name, item }: OptionalPart, params: PlainObject): boolean {
  const value = (Object.hasOwn(params, name) ? params[name] : null) ?? null;
  return item === undefined ? value !== null : [value].flat().includes(item);
}

/** The statement with its outermost parts written out or left out. All of its text still comes from the file. */
export function settleParts(sql: string, parts: OptionalPart[], params: PlainObject, dialect: Dialect): string {
  let text = '';
  let copiedTo = 0;
  for (const part of parts) {
    if (part.start < copiedTo) continue;
    text += `${sql.slice(copiedTo, part.start)} ${isKept(part, params) ? part.body : GAP} `;
    copiedTo = part.end;
  }
  text += sql.slice(copiedTo);
  const tokens = tokenize(text, dialect);
  const kept = withoutGaps(tokens);
  refuseEmptySet(kept, parts);
  // Each token keeps the space and comments before it, since a comment may be a hint to the planner.
  const from = new Map(tokens.map((token, at) => [token, tokens[at - 1]?.end ?? 0]));
  const spaced = kept.map((token) => text.slice(from.get(token), token.end));
  const empty = !dialect.defaultRow ? -1 : kept.findIndex((_, at) => isEmptyRow(kept.slice(at, at + EMPTY_ROW.length)));
  if (empty >= 0) spaced.splice(empty, EMPTY_ROW.length, ` ${dialect.defaultRow}`);
  return spaced.join('').trim();
}

/** A part that was a whole item of a list takes one comma with it. */
function withoutGaps(tokens: Token[]): Token[] {
  const kept: Token[] = [];
  for (const [index, token] of tokens.entries()) {
    const afterGap = tokens[index - 1]?.text === GAP;
    const before = kept.at(-1);
    if (token.text === GAP) continue;
    if (afterGap && isOneOf(before, ',') && isOneOf(token, ',', ...AFTER_LIST)) kept.pop();
    else if (afterGap && isOneOf(token, ',') && isOneOf(before, ...BEFORE_LIST)) continue;
    kept.push(token);
  }
  if (tokens.at(-1)?.text === GAP && isOneOf(kept.at(-1), ',')) kept.pop();
  return kept;
}

const isOneOf = (token: Token | undefined, ...texts: string[]): boolean =>
  !!token && token.type !== 'placeholder' && texts.includes(token.text);

const isEmptyRow = (tokens: Token[]): boolean => EMPTY_ROW.every((text, at) => isOneOf(tokens[at], text));

function refuseEmptySet(tokens: Token[], parts: OptionalPart[]): void {
  const isEmptySet = (token: Token, at: number): boolean =>
    isOneOf(token, 'set') && (at === tokens.length - 1 || isOneOf(tokens[at + 1], 'where', 'returning'));
  if (!tokens.some(isEmptySet)) return;
  const names = [...new Set(parts.map(({ name }) => name))].join(', ');
  const message = `There is nothing to change, and null counts as left out. Give at least one of: ${names}.`;
  throw new PatchbayError('invalid_arguments', message);
}
