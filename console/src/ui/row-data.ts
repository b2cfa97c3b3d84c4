import { ExactNumber, isPlainObject, parseJson } from '../../../src/base/exact-json.ts';

/** `undefined` is a field that this row does not have. */
export type CellValue = string | number | boolean | ExactNumber | null | undefined;

export interface RowData {
  columns: string[];
  rows: CellValue[][];
  /** What came with the rows, such as a mark that they were cut. */
  note?: string;
}

const MOST_COLUMNS = 200;
export const PLAIN_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;

const isCell = (value: unknown): value is CellValue =>
  value === null || typeof value !== 'object' || value instanceof ExactNumber;

/** The rows in a value, if it is a list of flat objects, holds `rows`, or is text that spells either or is CSV. */
export function rowsIn(value: unknown): RowData | undefined {
  if (typeof value === 'string') return /^\s*[[{]/.test(value) ? rowsInJson(value) : rowsInCsv(value);
  if (Array.isArray(value)) return rowsInList(value);
  if (!isPlainObject(value)) return undefined;
  const { columns, rows, ...rest } = value;
  if (!Array.isArray(rows) || !Object.values(rest).every(isCell)) return undefined;
  const note = Object.entries(rest)
    .flatMap(([name, cell]) => (cell ? `${name}: ${cell}` : []))
    .join(', ');
  if (columns === undefined) {
    const found = rowsInList(rows);
    return found && { ...found, note };
  }
  if (!Array.isArray(columns) || !columns.every((name) => typeof name === 'string')) return undefined;
  const fits = (row: unknown) => Array.isArray(row) && row.length === columns.length && row.every(isCell);
  return rows.every(fits) ? { columns, rows, note } : undefined;
}

function rowsInJson(text: string): RowData | undefined {
  try {
    return rowsIn(parseJson(text));
  } catch {
    return undefined;
  }
}

function rowsInList(list: unknown[]): RowData | undefined {
  const names = new Set<string>();
  for (const row of list) {
    if (!isPlainObject(row) || !Object.values(row).every(isCell)) return undefined;
    for (const name of Object.keys(row)) names.add(name);
    if (names.size > MOST_COLUMNS) return undefined;
  }
  const columns = [...names];
  const cellsOf = (row: Record<string, CellValue>) =>
    columns.map((name) => (Object.hasOwn(row, name) ? row[name] : undefined));
  return columns.length > 0 ? { columns, rows: (list as Record<string, CellValue>[]).map(cellsOf) } : undefined;
}

/** Only CSV as a query gives it: a header, every line ended, NULL as an empty field, and perhaps a last line in brackets. */
function rowsInCsv(whole: string): RowData | undefined {
  const end = whole.endsWith(']') ? whole.lastIndexOf('\n[') : whole.length;
  const field = /(?:"([^"]*(?:""[^"]*)*)"|([^",\n]*))([,\n])/y;
  const lines: CellValue[][] = [];
  let line: CellValue[] = [];
  while (field.lastIndex < end) {
    const [, quoted, bare, separator] = field.exec(whole) ?? [];
    if (!separator) return undefined;
    line.push(quoted?.replaceAll('""', '"') ?? (bare || null));
    if (separator === ',') continue;
    if (line.length !== (lines[0] ?? line).length) return undefined;
    lines.push(line);
    line = [];
  }
  const [header, ...rows] = lines;
  // Prose has a space after each comma, or between the words of a line that has none.
  const prose = header?.length === 1 ? /[\s：。]/ : /^\s/;
  if (!header || rows.length === 0 || line.length > 0 || header.some((name) => !name || prose.test(String(name))))
    return undefined;
  return { columns: header.map(String), rows, note: whole.slice(end).trim() };
}

/** What a spreadsheet would run as a formula, or would change: by dropping zeros or digits, or by seeing a date in `1-2`. */
const MISREAD = /^[\s\p{Cc}]*[-+=@＝＋－＠]|^[\t\r]|^0\d+$|^\d+(e[+-]?|[-/])\d+$/iu;
const SPREADSHEET_DIGITS = 15;

function csvField(cell: CellValue): string {
  if (cell === null || cell === undefined) return '';
  const text = String(cell);
  const isChanged = PLAIN_NUMBER.test(text)
    ? (typeof cell !== 'number' || Number.isInteger(cell)) &&
      text.replace(/^[-0.]+|\./g, '').length > SPREADSHEET_DIGITS
    : typeof cell !== 'number' && MISREAD.test(text);
  if (!isChanged && typeof cell !== 'string') return text;
  return `"${isChanged ? "'" : ''}${text.replaceAll('"', '""')}"`;
}

/** Excel reads UTF-8 only after a byte order mark. An apostrophe keeps a cell as text. */
export const toSpreadsheetCsv = ({ columns, rows }: RowData): string =>
  `\uFEFF${[columns, ...rows].map((row) => `${row.map(csvField).join(',')}\r\n`).join('')}`;
