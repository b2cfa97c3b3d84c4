import { type Block, type Content, oneLine } from './blocks.ts';
import { attribute, childAt, childrenOf, type Element, elementsIn, nameOf, valueAt } from './markup.ts';
import { OfficeFile, partOfType } from './office-file.ts';
import { shownText } from './office-text.ts';
import { WordLists } from './word-lists.ts';

const BODY_LEVEL = 9;
const DEEPEST_STYLE = 10;
const WIDEST_SPAN = 63;

/** Running headers and footers are parts of their own, and are not read. */
export async function readWord(bytes: Buffer): Promise<Content> {
  const file = await OfficeFile.open(bytes);
  const { root, related, title } = await file.main();
  const styleList = childrenOf(await file.xml(partOfType(related, 'styles')), 'style');
  const styles = new Map(styleList.map((style) => [attribute(style, 'styleId'), style]));
  const notes = new Map<string, string>();
  for (const kind of ['footnote', 'endnote']) {
    for (const note of childrenOf(await file.xml(partOfType(related, `${kind}s`))))
      notes.set(`${kind}Reference ${attribute(note, 'id')}`, oneLine(shownText(note)));
  }

  const lists = new WordLists(await file.xml(partOfType(related, 'numbering')));
  const lineageOf = (paragraph: Element): Element[] => {
    const lineage = [paragraph];
    let style = styles.get(valueAt(paragraph, 'pPr', 'pStyle') ?? '');
    for (; style && lineage.length < DEEPEST_STYLE; style = styles.get(valueAt(style, 'basedOn') ?? ''))
      lineage.push(style);
    return lineage;
  };
  // A cell may hold nothing but its row's number.
  const cellText = (cell: Element): string =>
    elementsIn(cell, 'p')
      .map((paragraph) => `${lists.next(lineageOf(paragraph))} ${shownText(paragraph, notes)}`)
      .join('\n');

  const blocks: Block[] = [];
  for (const element of elementsIn(root, 'p', 'tbl')) {
    if (nameOf(element) === 'tbl') {
      blocks.push({ type: 'table', rows: rowsOf(element, cellText) });
      continue;
    }
    const lineage = lineageOf(element);
    // A style's name is English whatever the language of Word, unlike its id.
    const styleName = valueAt(lineage[1], 'name')?.toLowerCase() ?? '';
    if (/^(toc|contents) /.test(styleName)) continue;
    const level = styleName === 'title' ? 0 : headingLevel(lineage);
    const [label, shown] = [lists.next(lineage), shownText(element, notes)];
    const text = label && shown.trim() ? `${label} ${shown}` : shown;
    blocks.push(level === undefined ? { type: 'text', text } : { type: 'heading', level, text });
  }
  return { title, blocks };
}

function headingLevel(lineage: Element[]): number | undefined {
  for (const element of lineage) {
    const outline = valueAt(element, 'pPr', 'outlineLvl');
    if (outline) return Number(outline) < BODY_LEVEL ? Number(outline) + 1 : undefined;
    const named = /^heading (\d)$/i.exec(valueAt(element, 'name') ?? '');
    if (named) return Number(named[1]);
  }
  return undefined;
}

function rowsOf(table: Element, cellText: (cell: Element) => string): string[][] {
  const rows: string[][] = [];
  for (const line of elementsIn(table, 'tr')) {
    const row: string[] = [];
    for (const cell of elementsIn(line, 'tc')) {
      const merge = childAt(cell, 'tcPr', 'vMerge');
      const continues = merge && attribute(merge, 'val') !== 'restart';
      row.push(continues ? (rows.at(-1)?.[row.length] ?? '') : cellText(cell));
      row.length += Math.min(Number(valueAt(cell, 'tcPr', 'gridSpan')) || 1, WIDEST_SPAN) - 1;
    }
    rows.push(row);
  }
  return rows;
}
