import { oneLine } from './blocks.ts';

/** Text on one baseline with no wide gap in it. Distances are from the top left of the page. */
export interface Line {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
  /** What it was put together from, as they were drawn. */
  pieces?: Line[];
}

export interface TextItem {
  str: string;
  width: number;
  transform: number[];
}

type Matrix = [number, number, number, number, number, number];

/** As shares of the font's size. */
const WORD_GAP = 0.15;
const CELL_GAP = 0.9;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;
/** Fonts draw a radical and its character with one glyph, and many PDFs name the radical. Unicode maps only some back. */
const RADICALS = '⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻲⻳';
const CHARACTERS = '母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄斉齐歯齿竜龙亀龟';
const WIDEST_JUSTIFIED_GAP = 10;
const LIST_MARK = /^([^\p{L}\d]|\(?\w{1,2}[.)]|\d{1,2}(\.\d)+)$/u;

const asTyped = (text: string): string =>
  text
    .replace(
      /[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]/g,
      (one) => CHARACTERS[RADICALS.indexOf(one)] ?? one.normalize('NFKC'),
    )
    // Word's bullets are characters of a symbol font.
    .replace(/[\uf0a7\uf0b7]/g, '•')
    .replaceAll('\0', '');

const gapBetween = (one: Line, other: Line): number => Math.max(other.left - one.right, one.left - other.right);

/** Lines stay in the order in which they were drawn, since programs draw one column or cell after another. */
export function linesOf(items: TextItem[], view: number[]): Line[] {
  const [a, b, c, d, e, f] = view as Matrix;
  const baselines: Line[][] = [];
  for (const { str, width, transform } of items) {
    if (!str.trim()) continue;
    const [, , skew, height, x, y] = transform as Matrix;
    const left = a * x + c * y + e;
    const piece = { text: str, left, right: left + width, y: b * x + d * y + f, size: Math.hypot(skew, height) };
    const first = baselines.at(-1)?.[0];
    if (first && Math.abs(piece.y - first.y) <= Math.max(piece.size, first.size) * 0.6) baselines.at(-1)?.push(piece);
    else baselines.push([piece]);
  }
  const rows = baselines.map((pieces) => splitAtGaps(pieces).map(lineOf));
  const whole = rows.flatMap((row) => (row.length === 1 ? row : []));
  return rows.flatMap((row) => (isJustified(row, whole) ? lineOf(row) : row)).filter(({ text }) => text);
}

function splitAtGaps(pieces: Line[]): Line[][] {
  const parts: { pieces: Line[]; extent: Line }[] = [];
  for (const piece of pieces) {
    const part = parts.at(-1);
    // A list's mark stands well apart from its text.
    const widest = parts.length === 1 && part?.pieces.length === 1 && LIST_MARK.test(part.extent.text) ? 3 : CELL_GAP;
    if (part && gapBetween(part.extent, piece) <= Math.max(piece.size, part.extent.size) * widest) {
      part.pieces.push(piece);
      part.extent.left = Math.min(part.extent.left, piece.left);
      part.extent.right = Math.max(part.extent.right, piece.right);
    } else parts.push({ pieces: [piece], extent: { ...piece } });
  }
  return parts.map((part) => part.pieces);
}

/** Words spread evenly to the edge that whole lines reach are a line of a narrow column, and not a table's cells. */
function isJustified(row: Line[], whole: Line[]): boolean {
  const last = row.at(-1);
  if (!last || row.length < 2) return false;
  const gaps = row.slice(1).map((word, at) => gapBetween(row[at] ?? word, word) / word.size);
  if (Math.max(...gaps) - Math.min(...gaps) > 0.15 || Math.max(...gaps) > WIDEST_JUSTIFIED_GAP) return false;
  const words = row.slice(LIST_MARK.test(row[0]?.text.split(' ')[0] ?? '') ? 1 : 0);
  if (words.some(({ text }) => text.includes(' '))) return false;
  const left = row[0]?.left ?? 0;
  return whole.some(
    (line) =>
      Math.abs(line.right - last.right) < 1 && Math.abs(line.left - left) < last.size * 3 && line.text.includes(' '),
  );
}

function lineOf(pieces: Line[]): Line {
  const { y, size } = pieces.reduce((longest, piece) => (piece.text.length > longest.text.length ? piece : longest));
  const left = pieces.reduce((least, piece) => Math.min(least, piece.left), Infinity);
  const right = pieces.reduce((most, piece) => Math.max(most, piece.right), -Infinity);
  return { text: oneLine(asTyped(textOf(pieces))), left, right, y, size, pieces };
}

/** A line's words with their places, which are exact where a piece begins or ends and estimated within it. */
export function wordsIn(line: Line): Line[] {
  const phrases: Line[][] = [];
  for (const piece of (!RIGHT_TO_LEFT.test(line.text) && line.pieces) || [line]) {
    const last = phrases.at(-1)?.at(-1);
    if (last && gapBetween(last, piece) <= piece.size * WORD_GAP) phrases.at(-1)?.push(piece);
    else phrases.push([piece]);
  }
  return phrases.map(lineOf).flatMap(({ text, left, right, y, size }) => {
    const xAt = (letter: number): number => left + ((right - left) * letter) / text.length;
    return Array.from(text.matchAll(/\S+/g), ({ 0: word, index }) => ({
      text: word,
      left: xAt(index),
      right: xAt(index + word.length),
      y,
      size,
    }));
  });
}

function textOf(drawn: Line[]): string {
  const lettersIn = (pieces: Line[]): number => pieces.reduce((sum, { text }) => sum + text.length, 0);
  const backwards = lettersIn(drawn.filter(({ text }) => RIGHT_TO_LEFT.test(text))) * 2 > lettersIn(drawn);
  const pieces = backwards ? drawn.toSorted((one, other) => other.right - one.right) : drawn;
  let text = '';
  let edge: number | undefined;
  for (const piece of pieces) {
    const [start, end] = backwards ? [-piece.right, -piece.left] : [piece.left, piece.right];
    const apart = edge !== undefined && start - edge > piece.size * WORD_GAP && !/^\p{M}/u.test(piece.text);
    text += apart ? ` ${piece.text}` : piece.text;
    edge = Math.max(edge ?? end, end);
  }
  return text;
}
