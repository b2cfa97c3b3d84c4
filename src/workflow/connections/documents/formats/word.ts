import { type Block, type Content, oneLine } from './blocks.ts';
import { attribute, childAt, childrenOf, type Element, elementsIn, nameOf } from './markup.ts';
import { OfficeFile, partOfType } from './office-file.ts';
import { shownText } from './office-text.ts';

const BODY_LEVEL = 9;
const DEEPEST_STYLE = 10;
const WIDEST_SPAN = 63;

const valueAt = (element: Element | undefined, ...path: string[]): string | undefined =>
  attribute(childAt(element, ...path), 'val');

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

  const blocks: Block[] = [];
  for (const element of elementsIn(root, 'p', 'tbl')) {
    if (nameOf(element) === 'tbl') {
      blocks.push({ type: 'table', rows: rowsOf(element, notes) });
      continue;
    }
    const lineage = [element];
    let style = styles.get(valueAt(element, 'pPr', 'pStyle') ?? '');
    for (; style && lineage.length < DEEPEST_STYLE; style = styles.get(valueAt(style, 'basedOn') ?? ''))
      lineage.push(style);
    // A style's name is English whatever the language of Word, unlike its id.
    const styleName = valueAt(lineage[1], 'name')?.toLowerCase() ?? '';
    if (/^(toc|contents) /.test(styleName)) continue;
    const level = styleName === 'title' ? 0 : headingLevel(lineage);
    const text = shownText(element, notes);
    const isListed = lineage.some((one) => childAt(one, 'pPr', 'numPr')) && text.trim();
    blocks.push(
      level === undefined ? { type: 'text', text: isListed ? `- ${text}` : text } : { type: 'heading', level, text },
    );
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

function rowsOf(table: Element, notes: Map<string, string>): string[][] {
  const rows: string[][] = [];
  for (const line of elementsIn(table, 'tr')) {
    const row: string[] = [];
    for (const cell of elementsIn(line, 'tc')) {
      const merge = childAt(cell, 'tcPr', 'vMerge');
      const continues = merge && attribute(merge, 'val') !== 'restart';
      row.push(continues ? (rows.at(-1)?.[row.length] ?? '') : shownText(cell, notes));
      row.length += Math.min(Number(valueAt(cell, 'tcPr', 'gridSpan')) || 1, WIDEST_SPAN) - 1;
    }
    rows.push(row);
  }
  return rows;
}
