import type { Block } from './blocks.ts';
import { type Line, wordsIn } from './pdf-lines.ts';

/** Lines that stand right under each other: a paragraph, a heading or a table's cell. */
interface Box {
  lines: Line[];
  left: number;
  right: number;
  top: number;
  bottom: number;
  size: number;
}

interface Table {
  header: string[];
  columns: Box[];
}

const HEADING_SIZE = 1.12;
const WIDEST_ROW_GAP = 4;
const LONGEST_HEADING = 200;
const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\uff00-\uffef]/u;
const SENTENCE_END = /[.!?:。！？：।؟]["'”’)）]?$/;
const LIST_MARK = /^([•◦▪‣–-]|\(?(\d{1,2}|[a-z]|[ivx]{2,4})[.)]) /;

function commonest(values: Iterable<[value: number, weight: number]>): number | undefined {
  const weights = new Map<number, number>();
  for (const [value, weight] of values) weights.set(value, (weights.get(value) ?? 0) + weight);
  return [...weights].sort((one, other) => other[1] - one[1])[0]?.[0];
}

const rounded = (size: number): number => Math.round(size * 2) / 2;
const overlap = (one: Box | Line, other: Box | Line): number =>
  Math.min(one.right, other.right) - Math.max(one.left, other.left);

/** Finds the headings, paragraphs and tables among a PDF's lines, from their sizes and places. */
export function layOut(pages: Line[][]): Block[] {
  const all = pages.flat();
  const bodySize = commonest(all.map(({ size, text }) => [rounded(size), text.length])) ?? 0;
  const steps = all.map((line, at): [number, number] => [
    Math.round((((all[at + 1]?.y ?? 0) - line.y) / line.size) * 20) / 20,
    SENTENCE_END.test(line.text) ? 0 : line.text.length,
  ]);
  const leading = commonest(steps.filter(([step, weight]) => weight > 0 && step > 0.8 && step < 2.6)) ?? 1.2;
  const sizes = [...new Set(all.map(({ size }) => rounded(size)))].sort((one, other) => other - one);
  const words = new Set(all.flatMap(({ text }) => text.toLowerCase().split(/\P{L}+/u)));
  const textOf = (box: Box): string => joinLines(box, words);

  const blocks: Block[] = [];
  let lastTable: Table | undefined;
  for (const [at, lines] of pages.entries()) {
    const page = at + 1;
    const unfinished = lastTable;
    for (const [place, group] of tablesAndRest(rowsOf(boxesOf(lines, leading))).entries()) {
      const columns = columnsOf(group);
      // The end of a cell from the page before may come first.
      const mayGoOn =
        place === 0 || (place === 1 && blocks.at(-1)?.type === 'text' && /^\p{Ll}/u.test(lines[0]?.text ?? ''));
      const carried = mayGoOn && unfinished && alignsWith(columns, unfinished.columns) ? unfinished : undefined;
      const rows = group.map((row) => cellsOf(row, carried?.columns ?? columns, textOf));
      const oneLine = columns.every((box) => box.lines.length === 1);
      // A header may stand alone at the foot of a page.
      lastTable = carried ?? (group.length > 1 || oneLine ? { header: rows[0] ?? [], columns } : undefined);
      if (group.length > 1 || carried) {
        // A table that goes on from the page before keeps its header.
        if (carried && String(rows[0]) !== String(carried.header)) rows.unshift(carried.header);
        blocks.push({ type: 'table', rows, page });
        continue;
      }
      for (const box of oneLine ? columns.slice(0, 1) : columns) {
        const text = oneLine ? columns.map(textOf).join(' ') : textOf(box);
        const isHeading =
          box.size >= bodySize * HEADING_SIZE &&
          text.length <= LONGEST_HEADING &&
          /\p{L}/u.test(text) &&
          !/^[•◦▪‣–-] /.test(text);
        const last = blocks.at(-1);
        if (isHeading) blocks.push({ type: 'heading', level: sizes.indexOf(rounded(box.size)) + 1, text, page });
        else if (last?.type === 'text' && last.page === page && goesOn(last.text, text))
          last.text = joined(last.text, text, words);
        else blocks.push({ type: 'text', text, page });
      }
    }
  }
  return blocks;
}

/** A sentence that the end of a column has broken. */
const goesOn = (before: string, text: string): boolean =>
  !SENTENCE_END.test(before) && !LIST_MARK.test(text) && (/^\p{Ll}/u.test(text) || before.length > LONGEST_HEADING);

function boxesOf(lines: Line[], leading: number): Box[] {
  const boxes: Box[] = [];
  for (const [at, line] of lines.entries()) {
    const box = boxes.at(-1);
    const next = lines[at + 1];
    const step = box ? (line.y - box.bottom) / line.size : 0;
    const startsRow = box && next && Math.abs(next.y - line.y) < line.size / 2 && overlap(box, next) > 0;
    if (
      box &&
      step > 0.5 &&
      step < Math.max(leading, 1.2) * 1.15 &&
      Math.abs(box.size - line.size) < 0.6 &&
      overlap(box, line) > 0 &&
      !startsRow
    ) {
      box.lines.push(line);
      box.left = Math.min(box.left, line.left);
      box.right = Math.max(box.right, line.right);
      box.bottom = line.y;
    } else
      boxes.push({
        lines: [line],
        left: line.left,
        right: line.right,
        top: line.y - line.size,
        bottom: line.y,
        size: line.size,
      });
  }
  return boxes;
}

/** Boxes that stand side by side. */
function rowsOf(boxes: Box[]): Box[][] {
  const rows: Box[][] = [];
  for (const box of boxes) {
    const row = rows.at(-1);
    const isBeside =
      row?.some(({ top, bottom }) => box.top < bottom && box.bottom > top) &&
      row.every((cell) => overlap(cell, box) <= 0);
    if (isBeside) row?.push(box);
    else rows.push([box]);
  }
  return rows;
}

/** Whether each cell of the shorter row stands under a cell of its own in the longer. */
function alignsWith(one: Box[], other: Box[]): boolean {
  const [fewer, more] = one.length < other.length ? [one, other] : [other, one];
  return fewer.length > 1 && new Set(fewer.map((cell) => nearest(cell, more))).size === fewer.length;
}

const nearest = (cell: Box | Line, columns: Box[]): number =>
  columns.reduce((best, column, at) => (overlap(cell, column) > overlap(cell, columns[best] ?? column) ? at : best), 0);

/** Groups the rows of each table. Any other row is a group by itself. */
function tablesAndRest(rows: Box[][]): Box[][][] {
  const groups: Box[][][] = [];
  for (const row of rows) {
    const above = groups.at(-1)?.at(-1);
    const top = Math.min(...row.map((box) => box.top));
    const isNear = above?.some(({ bottom, size }) => Math.abs(top - bottom) < size * WIDEST_ROW_GAP);
    // Columns of prose stand side by side too, but are no header.
    const isProse = groups.at(-1)?.length === 1 && above?.every((box) => box.lines.length > 3);
    if (above && isNear && !isProse && alignsWith(row, above)) groups.at(-1)?.push(row);
    else groups.push([row]);
  }
  return groups;
}

/** The cells of the fullest row, each as wide as its column is in all such rows: a header alone may be short and centred. */
function columnsOf(rows: Box[][]): Box[] {
  const fullest = rows.reduce((widest, row) => (row.length > widest.length ? row : widest));
  const full = rows.filter((row) => row.length === fullest.length);
  return fullest.map((cell, at) => {
    const cells = full.map((row) => row[at] ?? cell);
    return {
      ...cell,
      left: Math.min(...cells.map(({ left }) => left)),
      right: Math.max(...cells.map(({ right }) => right)),
    };
  });
}

function cellsOf(row: Box[], columns: Box[], textOf: (box: Box) => string): string[] {
  if (row.length >= columns.length) return row.map(textOf);
  const cells = columns.map(() => '');
  for (const box of row) {
    const spans = box.lines.length === 1 && columns.filter((column) => overlap(box, column) > 0).length > 1;
    // Cells that nearly touch were read as one line, so each word goes to the column that it stands over.
    for (const part of spans ? box.lines.flatMap(wordsIn) : [{ ...box, text: textOf(box) }])
      cells[nearest(part, columns)] += ` ${part.text}`;
  }
  return cells;
}

function joinLines({ lines, left, right }: Box, words: Set<string>): string {
  // A browser draws a list's bullets as shapes, which leaves short lines that each start with a capital.
  const isList = lines.every(({ text }) => text.length < 60 && /^\p{Lu}/u.test(text));
  let text = '';
  for (const [at, line] of lines.entries()) {
    const above = lines[at - 1];
    const firstWord = UNSPACED.test(line.text.charAt(0)) ? 3 : `${line.text} `.indexOf(' ') + 2;
    const needed = ((line.right - line.left) * firstWord) / line.text.length;
    // The line above ends a paragraph if this one's first word would have fitted after it.
    const endedEarly = above && above.right - above.left + needed < right - left && SENTENCE_END.test(above.text);
    if (!above) text = line.text;
    else
      text =
        isList || endedEarly || LIST_MARK.test(line.text) ? `${text}\n${line.text}` : joined(text, line.text, words);
  }
  return text;
}

function joined(before: string, after: string, words: Set<string>): string {
  const end = before.slice(-40);
  if (UNSPACED.test(end.slice(-1)) || UNSPACED.test(after.charAt(0))) return before + after;
  const broken = /(\p{L}*)[-\u2010\u00ad]$/u.exec(end);
  if (!broken || /\s.$/.test(end)) return /\S[–—/]$/.test(end) ? before + after : `${before} ${after}`;
  // The hyphen belongs to the word, unless the document has that word without it.
  const whole = `${broken[1]}${/^\p{L}*/u.exec(after)?.[0]}`.toLowerCase();
  return broken[1] && /^\p{Ll}/u.test(after) && (!end.endsWith('-') || words.has(whole))
    ? before.slice(0, -1) + after
    : before + after;
}
