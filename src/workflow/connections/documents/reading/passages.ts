import { type Block, oneLine } from '../formats/blocks.ts';

export interface Passage {
  /** The headings above it, from the outermost, with `HEADING_SEPARATOR` between them. */
  heading: string | null;
  page: number | null;
  text: string;
}

export const HEADING_SEPARATOR = ' > ';
/** Paragraphs are put together, or left whole, up to the second size. What is longer is split into parts of the first. */
const USUAL = 1000;
const LONGEST = 1200;
const LONGEST_HEADING = 200;
/** Where to split, best first: after a line, a sentence, a clause, a word. */
const BREAKS = [/\n+/g, /[.!?]["'”’)]?\s+(?!\p{Ll})|[。！？।؟][”」]?\s*/gu, /[,;:]\s+|[，；、]/g, /\s+/g];

/** Splits long text into parts of about the same size. */
function splitText(text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  while (text.length - start > LONGEST) {
    const left = text.length - start;
    const end = start + breakNear(text.slice(start, start + LONGEST), left / Math.ceil(left / USUAL));
    parts.push(text.slice(start, end).trimEnd());
    start = end;
  }
  return [...parts, text.slice(start)].filter(Boolean);
}

function breakNear(text: string, ideal: number): number {
  for (const pattern of BREAKS) {
    const ends = Array.from(text.matchAll(pattern), (found) => found.index + found[0].length);
    const [best] = ends.sort((one, other) => Math.abs(one - ideal) - Math.abs(other - ideal));
    if (best !== undefined && best > ideal / 2) return best;
  }
  return /[\ud800-\udbff]/.test(text.charAt(USUAL - 1)) ? USUAL - 1 : USUAL;
}

/** Each part starts with the header. A row too long for that names the column of each value instead. */
function splitTable(table: string[][]): string[] {
  const used: boolean[] = [];
  for (const row of table) for (const [at, cell] of row.entries()) used[at] ||= !!cell?.trim();
  const columns = used.flatMap((isUsed, at) => (isUsed ? at : []));
  const [header = [], ...rows] = table
    .map((row) => columns.map((at) => oneLine(row[at] ?? '')))
    .filter((row) => row.some(Boolean));
  const lineOf = (row: string[]): string => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  if (rows.length === 0 || columns.length === 1) return splitText([header, ...rows].flat().join('\n'));
  const top = `${lineOf(header)}\n|${'-|'.repeat(header.length)}`;
  const parts: string[] = [];
  let part = top;
  for (const row of rows) {
    const line = lineOf(row);
    if (part !== top && part.length + line.length >= USUAL) {
      parts.push(part);
      part = top;
    }
    if (top.length + line.length < LONGEST) part += `\n${line}`;
    else parts.push(...splitText(row.flatMap((cell, at) => (cell ? `${header[at]}: ${cell}` : [])).join('\n')));
  }
  return part === top ? parts : [...parts, part];
}

/** No passage crosses a heading or a page. The `title`, where it is the outermost heading, is left out of longer paths. */
export function passagesOf(blocks: Block[], title: string): Passage[] {
  const passages: Passage[] = [];
  let above: { level: number; text: string }[] = [];
  let open: Passage | undefined;
  /** A heading with nothing under it yet, whose words must not be lost. */
  let bare: Passage | undefined;
  let heading: string | null = null;
  for (const block of blocks) {
    const page = block.page ?? null;
    if (block.type === 'heading') {
      if (bare && block.level <= (above.at(-1)?.level ?? 0)) passages.push(bare);
      const whole = oneLine(block.text);
      const text = whole.slice(0, LONGEST_HEADING);
      above = [...above.filter(({ level }) => level < block.level), { level: block.level, text }];
      const names = above.map((one) => one.text).filter(Boolean);
      heading = names.slice(names.length > 1 && names[0] === title ? 1 : 0).join(HEADING_SEPARATOR) || null;
      bare = text ? { heading, page, text } : undefined;
      open = undefined;
      if (whole === text) continue;
    }
    for (const text of block.type === 'table' ? splitTable(block.rows) : splitText(block.text.trim())) {
      bare = undefined;
      if (open?.page === page && open.text.length + text.length + 2 <= LONGEST) open.text += `\n\n${text}`;
      else {
        open = { heading, page, text };
        passages.push(open);
      }
    }
  }
  return bare ? [...passages, bare] : passages;
}

/** Passages as one text again, with each heading and page marked where it begins. */
export function joinPassages(passages: readonly Passage[]): string {
  const parts: string[] = [];
  let last: Passage | undefined;
  for (const passage of passages) {
    const { heading, page, text } = passage;
    const names = heading?.split(HEADING_SEPARATOR) ?? [];
    const before = last?.heading?.split(HEADING_SEPARATOR) ?? [];
    if (page !== null && page !== last?.page) parts.push(`[Page ${page}]`);
    const firstNew = names.findIndex((name, at) => name !== before[at]);
    for (let at = firstNew; at >= 0 && at < names.length; at++) parts.push(`${'#'.repeat(at + 1)} ${names[at]}`);
    if (text !== names.at(-1)) parts.push(text);
    last = passage;
  }
  return parts.join('\n\n');
}
