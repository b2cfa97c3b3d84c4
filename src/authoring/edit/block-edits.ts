import { isCollection } from 'yaml';
import { indented, inline, type Style, type Written, writeValue } from './write-value.ts';
import { type Collection, type Entry, isBlank, isBlockScalar, type YamlText } from './yaml-text.ts';

// Edits to collections that are written one entry to a line. The text always ends in a line break.

const COMMENT = /\s+#.*$/;

const isEmptyLine = (text: YamlText, offset: number): boolean =>
  offset < text.source.length && text.restOfLine(offset).trim() === '';

const commentColumn = (text: YamlText, offset: number): number => text.restOfLine(offset).search(/(?<=^ *)#/);

/** Where the entry's lines end, counting the comments below it that are indented as part of it. */
function endOfLines(text: YamlText, entry: Entry): number {
  let end = text.nextLine(entry.end);
  for (let line = end; line < text.source.length; line = text.nextLine(line)) {
    if (commentColumn(text, line) > text.column(entry.start)) end = text.nextLine(line);
    else if (!isEmptyLine(text, line)) break;
  }
  return end;
}

/** Where the entry's lines start, counting the comments right above it. Those that open the file belong to the file. */
function startOfLines(text: YamlText, entry: Entry): number {
  let start = text.lineStart(entry.start);
  if (entry.index === 0 && entry.collection === text.document.contents) return start;
  while (start > 0 && commentColumn(text, text.lineStart(start - 1)) === text.column(entry.start)) {
    start = text.lineStart(start - 1);
  }
  return start;
}

/** The entry as written, with its comments, moved to the margin. */
export function linesOf(text: YamlText, entry: Entry, newKey?: string): string[] {
  const column = text.column(entry.start);
  const above = text.startsLine(entry.start)
    ? text.source.slice(startOfLines(text, entry), entry.start)
    : ' '.repeat(column);
  const key = newKey === undefined ? '' : inline(newKey, false, entry.key);
  const rest = text.source.slice(key ? entry.key?.range?.[1] : entry.start, endOfLines(text, entry));
  const margin = new RegExp(`^ {0,${column}}`);
  const lines = (above + key + rest).split(/\r?\n/).slice(0, -1);
  return lines.map((line) => line.replace(margin, ''));
}

export function replaceInBlock(text: YamlText, entry: Entry, value: unknown, style: Style): string {
  const old = entry.value;
  const firstLine = isBlockScalar(old) ? text.restOfLine(text.nextLine(old?.range?.[0] ?? 0)) : '';
  const oldIndent = firstLine.search(/\S/) - text.column(entry.start);
  const keepsIndent = oldIndent > 0 && typeof value === 'string';
  const written = writeValue(
    value,
    entry.key ? 'key' : 'dash',
    keepsIndent ? { ...style, indent: oldIndent } : style,
    old,
  );
  if (written.lines.length > 0 || isCollection(old) || !isInline(entry) || old?.tag)
    return rewrite(text, entry, written);
  return text.splice(old?.range?.[0] ?? entry.end, entry.end, written.head);
}

function isInline({ value }: Entry): boolean {
  return !isBlank(value) && !isBlockScalar(value) && !(isCollection(value) && !value.flow);
}

/** Writes all that follows the entry's colon or dash anew, keeping its anchor and the comment on its first line. */
export function rewrite(text: YamlText, entry: Entry, { head, lines }: Written): string {
  const column = text.column(entry.start);
  const opening = text.restOfLine(isInline(entry) ? entry.end : entry.valueStart);
  const ownsComment = isInline(entry) || /^\s*(&\S+\s+)?([|>]\S*\s+)?#/.test(opening);
  const comment = ownsComment ? (COMMENT.exec(opening)?.[0] ?? '') : '';
  const anchor = entry.value?.anchor ? ` &${entry.value.anchor}` : '';
  const first = `${anchor}${head && ` ${head}`}${comment}`;
  const end = entry.end + text.restOfLine(entry.end).length;
  return text.splice(entry.valueStart, end, [first, ...indented(lines, column)].join('\n'));
}

/** An entry of several lines gets an empty line around it if its neighbours have one. `airy` asks for one anyway. */
export function insertInBlock(text: YamlText, into: Collection, index: number, lines: string[], airy: boolean): string {
  const last = text.entry(into, into.items.length - 1);
  const next = index > last.index ? undefined : text.entry(into, index);
  const column = text.column(last.start);
  const block = `${indented(lines, column).join('\n')}\n`;
  if (next && !text.startsLine(next.start)) {
    return text.splice(next.start, next.start, block.slice(column) + ' '.repeat(column));
  }
  const example = next && next.index > 0 ? next : last;
  const spaced = example.index > 0 && isEmptyLine(text, text.lineStart(startOfLines(text, example) - 1));
  const gap = airy || (lines.length > 1 && spaced) ? '\n' : '';
  if (next?.index === 0) return text.splice(startOfLines(text, next), startOfLines(text, next), block + gap);
  const offset = endOfLines(text, next ? text.entry(into, index - 1) : last);
  return text.splice(offset, offset, gap + block);
}

/** The entry must have a sibling. */
export function removeFromBlock(text: YamlText, entry: Entry): string {
  let end = endOfLines(text, entry);
  if (!text.startsLine(entry.start)) return text.splice(entry.start, end + text.source.slice(end).search(/\S/), '');
  let start = startOfLines(text, entry);
  // One of the gaps on either side goes too, so that empty lines do not pile up.
  const previous = text.sibling(entry, -1);
  if (!previous) while (isEmptyLine(text, end)) end = text.nextLine(end);
  else if (isEmptyLine(text, end) || !text.sibling(entry, 1)) {
    const limit = text.nextLine(previous.end);
    while (start > limit && isEmptyLine(text, text.lineStart(start - 1))) start = text.lineStart(start - 1);
  }
  return text.splice(start, end, '');
}
