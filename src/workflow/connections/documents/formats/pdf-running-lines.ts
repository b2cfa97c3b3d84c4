import type { Line } from './pdf-lines.ts';

export interface Page {
  lines: Line[];
  height: number;
}

/** The share of a page's height, at each end, in which headers and footers stand. */
const MARGIN = 0.14;
const EDGE_ROWS = 3;
const PAGE_NUMBER = /^[^\p{L}\d]*(page|p\.|第)?[^\p{L}\d]*#[^\p{L}\d]*((of|\/) ?\d+|页)?[^\p{L}\d]*$/iu;

/** Drops headers and footers: what stands at the same height at the edge of many pages, the same but for the page's number. */
export function withoutRunningLines(pages: Page[]): Line[][] {
  const margins = pages.map(marginLines);
  const counts = new Map<string, number>();
  for (const [at, lines] of margins.entries())
    for (const key of new Set(lines.flatMap((line) => keysOf(line, at)))) counts.set(key, (counts.get(key) ?? 0) + 1);
  // Odd and even pages, and chapters, have headers of their own.
  const enough = Math.max(2, Math.min(4, pages.length / 3));
  return pages.map(({ lines }, at) => {
    const isRunning = (line: Line): boolean =>
      keysOf(line, at).some((key) => (counts.get(key) ?? 0) >= enough) ||
      PAGE_NUMBER.test(line.text.replace(new RegExp(`(?<!\\d)${at + 1}(?!\\d)`), '#'));
    const running = new Set(margins[at]?.filter(isRunning));
    return lines.filter((line) => !running.has(line));
  });
}

/** The line as it is, and as it would be if any one of its numbers counted the pages. */
function keysOf({ text, y }: Line, page: number): string[] {
  const counting = Array.from(text.matchAll(/\d+/g), ({ 0: digits, index }) =>
    [text.slice(0, index), Number(digits) - page, text.slice(index + digits.length)].join('#'),
  );
  return [text, ...counting].map((key) => `${Math.round(y / 4)} ${key}`);
}

/** The outermost lines of a page, unless they are in large type as headings are, or are a row of a table. */
function marginLines({ lines, height }: Page): Line[] {
  const rows: Line[][] = [];
  for (const line of lines.toSorted((one, other) => one.y - other.y)) {
    const row = rows.at(-1);
    if (row && line.y - yOf(row) < line.size / 2) row.push(line);
    else rows.push([line]);
  }
  const edgeOf = (inwards: Line[][]): Line[] => {
    const gapAfter = (row: Line[], at: number): number =>
      Math.abs(yOf(inwards[at + 1] ?? row) - yOf(row)) / sizeOf(row);
    const last = inwards.slice(0, EDGE_ROWS).findIndex((row, at) => gapAfter(row, at) > 1.7);
    // A header in parts may stand just as near to columns of prose, but in smaller type.
    const isTableRow = (row: Line[], at: number): boolean => {
      const next = inwards[at + 1] ?? [];
      return row.length > 1 && next.length > 1 && gapAfter(row, at) < 2.5 && sizeOf(row) > sizeOf(next) * 0.85;
    };
    return inwards.length > 1
      ? inwards.slice(0, Math.max(0, last) + 1).flatMap((row, at) => (isTableRow(row, at) ? [] : row))
      : [];
  };
  const usualSize =
    lines.map(({ size }) => size).sort((one, other) => one - other)[Math.floor(lines.length * 0.6)] ?? 0;
  return [
    ...edgeOf(rows).filter(({ y }) => y < height * MARGIN),
    ...edgeOf(rows.toReversed()).filter(({ y }) => y > height * (1 - MARGIN)),
  ].filter(({ size }) => size <= usualSize * 1.25);
}

const yOf = (row: Line[]): number => row[0]?.y ?? 0;
const sizeOf = (row: Line[]): number => row[0]?.size ?? 1;
