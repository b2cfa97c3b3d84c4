import { format, isDateFormat } from 'numfmt';
import type { Block, Content } from './blocks.ts';
import { attribute, childAt, childrenOf, type Element, parseXml, textContent } from './markup.ts';
import { OfficeFile, partOfType, partWithId } from './office-file.ts';
import { shownText } from './office-text.ts';

const DATE = 'yyyy-mm-dd';
/** The built-in formats that change what a number means. */
const BUILT_IN: Record<string, string> = {
  9: '0%',
  10: '0.00%',
  ...Object.fromEntries([14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 55, 56, 57, 58].map((id) => [id, DATE])),
  ...Object.fromEntries([18, 19, 20, 21, 32, 33, 45].map((id) => [id, 'hh:mm:ss'])),
  22: `${DATE} hh:mm`,
  46: '[h]:mm:ss',
};
const DAYS_FROM_1900_TO_1904 = 1462;

interface Workbook {
  strings: string[];
  /** The number format of each cell style. */
  formats: (string | undefined)[];
  dayOffset: number;
}

/** Parses these elements one at a time, since the tree of a whole large sheet would not fit in memory. */
function* eachElement(xml: string, name: string): Generator<Element | undefined> {
  const tag = `(?:\\w+:)?${name}`;
  for (const [one] of xml.matchAll(new RegExp(`<${tag}(?: [^>]*)?/>|<${tag}[ >].*?</${tag}>`, 'gs')))
    yield parseXml(one);
}

export async function readWorkbook(bytes: Buffer): Promise<Content> {
  const file = await OfficeFile.open(bytes);
  const { root, related, title } = await file.main();
  const styles = await file.xml(partOfType(related, 'styles'));
  const custom = new Map(
    childrenOf(childAt(styles, 'numFmts')).map(({ attribs }) => [attribs.numFmtId, attribs.formatCode]),
  );
  const workbook: Workbook = {
    strings: Array.from(eachElement(await file.text(partOfType(related, 'sharedStrings')), 'si'), (one) =>
      shownText(one),
    ),
    formats: childrenOf(childAt(styles, 'cellXfs')).map(
      ({ attribs: { numFmtId = '' } }) => custom.get(numFmtId) ?? BUILT_IN[numFmtId],
    ),
    dayOffset: /^(1|true)$/.test(attribute(childAt(root, 'workbookPr'), 'date1904') ?? '') ? DAYS_FROM_1900_TO_1904 : 0,
  };
  const blocks: Block[] = [];
  for (const sheet of childrenOf(childAt(root, 'sheets'))) {
    if (/hidden/i.test(sheet.attribs.state ?? '')) continue;
    const xml = await file.text(partWithId(related, attribute(sheet, 'id')));
    const rows = Array.from(eachElement(xml, 'row'), (row) => cellsOf(row, workbook)).filter(
      ({ length }) => length > 0,
    );
    if (rows.length === 0) continue;
    blocks.push({ type: 'heading', level: 2, text: sheet.attribs.name ?? '' });
    // Lone cells above a wider table are its caption, not its header.
    const header = Math.max(
      0,
      rows.slice(0, 10).findIndex((row) => row.filter(Boolean).length > 1),
    );
    for (const caption of rows.splice(0, header)) blocks.push({ type: 'text', text: caption.join('') });
    blocks.push({ type: 'table', rows });
  }
  return { title: title ?? '', blocks };
}

function cellsOf(row: Element | undefined, workbook: Workbook): string[] {
  const cells: string[] = [];
  let column = -1;
  for (const cell of childrenOf(row, 'c')) {
    const letters = /^[A-Z]{1,3}/.exec(cell.attribs.r ?? '')?.[0];
    column = letters ? [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1 : column + 1;
    const text = shownValue(cell, workbook);
    if (text.trim()) cells[column] = text;
  }
  return cells;
}

function shownValue(cell: Element, { strings, formats, dayOffset }: Workbook): string {
  const { t: type = 'n', s: style } = cell.attribs;
  if (type === 'inlineStr') return shownText(cell);
  const stored = textContent(childAt(cell, 'v') ?? []);
  if (!stored) return '';
  if (type === 's') return strings[Number(stored)] ?? '';
  if (type === 'b') return stored === '1' ? 'TRUE' : 'FALSE';
  if (type !== 'n') return stored;
  const pattern = formats[Number(style ?? 0)];
  // Excel shows 15 digits, which hides the noise of binary fractions.
  if (!pattern || /^general$/i.test(pattern))
    return /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));
  return format(pattern, Number(stored) + (isDateFormat(pattern) ? dayOffset : 0), { throws: false });
}
