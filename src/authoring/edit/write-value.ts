import { isCollection, isMap, isScalar, isSeq, type Node, Scalar, stringify, visit } from 'yaml';
import { ExactNumber, isPlainObject } from '../../base/exact-json.ts';
import { isNested } from './edit-value.ts';
import type { YamlText } from './yaml-text.ts';

/** How a file indents, so that new lines look like their neighbours. */
export interface Style {
  indent: number;
  /** 0 where a list's dashes stand right under their key. */
  listIndent: number;
  /** False writes text of several lines in quotes, for where a `|` block would swallow what follows it. */
  blockText: boolean;
}

/** A value as it follows a colon or a dash: the rest of that line, then lines indented relative to the entry. */
export interface Written {
  head: string;
  lines: string[];
}

const WIDTH = 100;
/** Text that a block holds exactly: printable, starting at the margin, and ending in at most one line break. */
const FITS_BLOCK = /^(?!\s)(?:[^\p{C}\u2028\u2029]|[\n\t])*(?<!\s)\n?$/u;

export function styleOf(text: YamlText): Style {
  const found: { indent?: number; listIndent?: number } = {};
  visit(text.document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isCollection(value) || value.flow) return undefined;
      const depth = text.column(text.entry(value, 0).start) - text.column(key.range?.[0] ?? 0);
      found[isMap(value) ? 'indent' : 'listIndent'] ??= depth;
      return found.indent !== undefined && found.listIndent !== undefined ? visit.BREAK : undefined;
    },
  });
  const indent = found.indent ?? (found.listIndent || 2);
  return { indent, listIndent: found.listIndent ?? indent, blockText: true };
}

export const indented = (lines: string[], by: number): string[] => lines.map((line) => line && ' '.repeat(by) + line);

/** A value on one line. The library quotes whatever YAML would misread, such as `: ` or ` #` in an expression. */
export function inline(value: unknown, inFlow: boolean, like?: Node): string {
  if (value instanceof ExactNumber) return value.digits;
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, true)).join(', ')}]`;
  if (isPlainObject(value)) {
    const pairs = Object.entries(value).map(([key, inner]) => `${inline(key, true)}: ${inline(inner, true)}`);
    return pairs.length === 0 ? '{}' : `{ ${pairs.join(', ')} }`;
  }
  if (typeof value === 'string' && /[\p{C}\u2028\u2029]/u.test(value)) return JSON.stringify(value);
  const scalar = new Scalar(value);
  if (typeof value === 'string' && isScalar(like) && isQuotedByChoice(like, inFlow)) scalar.type = like.type;
  const options = { lineWidth: 0, blockQuote: false, flowCollectionPadding: false } as const;
  const list = stringify([scalar], { ...options, collectionStyle: inFlow ? 'flow' : 'block' });
  return inFlow ? list.slice(1, -2) : list.slice(2, -1);
}

/** Double quotes that the old value could not do without, as around an empty text, are not its author's style. */
function isQuotedByChoice({ type, value }: Scalar, inFlow: boolean): boolean {
  return type === 'QUOTE_SINGLE' || (type === 'QUOTE_DOUBLE' && inline(value, inFlow) === value);
}

/** `like` is the node being replaced, whose quotes or block style the new value keeps. */
export function writeValue(value: unknown, under: 'key' | 'dash', style: Style, like?: Node): Written {
  if (typeof value === 'string' && style.blockText && FITS_BLOCK.test(value)) {
    const type = isScalar(like) ? like.type : undefined;
    if (value.includes('\n') || type?.startsWith('BLOCK')) return blockText(value, type === 'BLOCK_FOLDED', style);
  }
  if (!isNested(value)) return { head: inline(value, false, like), lines: [] };
  if (readsWellInline(value, like)) return { head: inline(value, false), lines: [] };
  const lines = Array.isArray(value)
    ? value.flatMap((item) => writeEntry(undefined, item, style))
    : Object.entries(value).flatMap(([key, inner]) => writeEntry(key, inner, style));
  return nest(lines, Array.isArray(value), under, style);
}

/** Places a block collection's lines under a key, or after a dash. */
export function nest(lines: string[], isList: boolean, under: 'key' | 'dash', style: Style): Written {
  if (under === 'dash') return { head: lines[0] ?? '', lines: indented(lines.slice(1), 2) };
  return { head: '', lines: indented(lines, isList ? style.listIndent : style.indent) };
}

/** The lines of a map's entry, or of a list's item when there is no key. */
export function writeEntry(key: string | undefined, value: unknown, style: Style): string[] {
  const { head, lines } = writeValue(value, key === undefined ? 'dash' : 'key', style);
  const mark = key === undefined ? '-' : `${inline(key, false)}:`;
  return [head ? `${mark} ${head}` : mark, ...lines];
}

function readsWellInline(value: object, like: Node | undefined): boolean {
  const items: unknown[] = Object.values(value);
  if (items.length === 0) return true;
  const isWord = (item: unknown) => item !== null && !isNested(item) && /^[^\s{}]+$/.test(String(item));
  const wasFlow = (isMap(like) || isSeq(like)) && like.flow === true && like.items.length > 0;
  const fits = inline(value, false).length < WIDTH && !JSON.stringify(value).includes('${{');
  return fits && (wasFlow || (Array.isArray(value) && items.every(isWord)));
}

function blockText(text: string, fold: boolean, style: Style): Written {
  const body = text.replace(/\n$/, '');
  const chomp = body === text ? '-' : '';
  if (!fold || /[^\S ]| {2}/.test(body)) return { head: `|${chomp}`, lines: indented(body.split('\n'), style.indent) };
  const lines = body.match(new RegExp(`\\S(?:.{0,${WIDTH - 20}}|\\S*)(?= |$)`, 'g')) ?? [];
  return { head: `>${chomp}`, lines: indented(lines, style.indent) };
}
