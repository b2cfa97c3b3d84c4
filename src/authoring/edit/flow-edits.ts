import { inline } from './write-value.ts';
import { type Collection, type Entry, isBlank, type YamlText } from './yaml-text.ts';

// Edits to collections that are written inside `{ }` or `[ ]`.

export function replaceInFlow(text: YamlText, entry: Entry, value: unknown): string {
  const written = inline(value, true, entry.value);
  if (isBlank(entry.value)) return text.splice(entry.key?.range?.[1] ?? entry.start, entry.end, `: ${written}`);
  return text.splice(entry.value?.range?.[0] ?? entry.start, entry.end, written);
}

/** The collection must have an entry already. */
export function insertInFlow(
  text: YamlText,
  into: Collection,
  index: number,
  key: string | undefined,
  value: unknown,
): string {
  const last = text.entry(into, into.items.length - 1);
  const written = (key === undefined ? '' : `${inline(key, true, last.key)}: `) + inline(value, true);
  const space = text.startsLine(last.start) ? `\n${' '.repeat(text.column(last.start))}` : ' ';
  if (index <= last.index) {
    const { start } = text.entry(into, index);
    return text.splice(start, start, `${written},${space}`);
  }
  const [, comma, comment = ''] = /^(,?)(\s+#.*)$/.exec(text.restOfLine(last.end)) ?? [];
  if (space === ' ' || !comment) return text.splice(last.end, last.end, `,${space}${written}`);
  return text.splice(last.end, last.end + `${comma}${comment}`.length, `,${comment}${space}${written}${comma}`);
}

/** The entry must have a sibling. */
export function removeFromFlow(text: YamlText, entry: Entry): string {
  const rest = text.restOfLine(entry.end);
  const [previous, next] = [text.sibling(entry, -1), text.sibling(entry, 1)];
  const hasComments = text.source
    .slice(previous?.end ?? entry.start, next?.start ?? entry.end + rest.length)
    .includes('#');
  if (hasComments && text.startsLine(entry.start) && /^,?(\s+#.*)?$/.test(rest)) {
    return text.splice(text.lineStart(entry.start), text.nextLine(entry.end), '');
  }
  return next ? text.splice(entry.start, next.start, '') : text.splice(previous?.end ?? entry.start, entry.end, '');
}
