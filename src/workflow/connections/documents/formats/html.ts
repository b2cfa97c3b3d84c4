import { DomUtils, parseDocument } from 'htmlparser2';
import { type Block, type Content, oneLine } from './blocks.ts';
import { childrenOf, type Element, elementsIn, isElement, type Node, textContent } from './markup.ts';

const UNREAD = /^(head|title|script|style|noscript|template|svg|nav|iframe|select|button)$/;
const BLOCK =
  /^(p|div|section|article|main|aside|header|footer|blockquote|ul|ol|dl|figure|figcaption|details|summary|form|address|hr|table|caption|tr|td|th)$/;
const LINE = /^(br|li|dt|dd)$/;
const WIDEST_SPAN = 100;

export function readHtml(source: string): Content {
  const { children } = parseDocument(source);
  const title = DomUtils.findOne(({ name }) => name === 'title', children);
  return { title: title ? oneLine(textContent(title)) : undefined, blocks: blocksOf(children) };
}

function blocksOf(nodes: Node[]): Block[] {
  const blocks: Block[] = [];
  let text = '';
  const endParagraph = (): void => {
    // A list item's mark stays for the paragraph inside it.
    if (text.trim() === '-') return;
    if (text.trim()) blocks.push({ type: 'text', text: text.replace(/ +/g, ' ').replace(/ ?\n ?/g, '\n') });
    text = '';
  };
  const add = (block: Block): void => {
    endParagraph();
    blocks.push(block);
  };
  const visit = (node: Node): void => {
    if (node.type === 'text') text += node.data.replace(/\s+/g, ' ');
    if (!isElement(node) || UNREAD.test(node.name) || 'hidden' in node.attribs) return;
    const { name, children } = node;
    if (/^h[1-6]$/.test(name))
      add({ type: 'heading', level: Number(name[1]), text: flatText(node).replace(/ ?[¶#]$/, '') });
    else if (name === 'pre') add({ type: 'text', text: textContent(node) });
    else if (name === 'table' && holdsData(node)) {
      for (const caption of childrenOf(node, 'caption')) visit(caption);
      add({ type: 'table', rows: rowsOf(node) });
    } else {
      if (BLOCK.test(name)) endParagraph();
      else if (LINE.test(name)) text += name === 'li' ? '\n- ' : '\n';
      else if (name === 'img') text += node.attribs.alt ?? '';
      children.forEach(visit);
      if (BLOCK.test(name)) endParagraph();
    }
  };
  nodes.forEach(visit);
  endParagraph();
  return blocks;
}

const flatText = ({ children }: Element): string =>
  oneLine(
    blocksOf(children)
      .map((block) => (block.type === 'table' ? block.rows.flat().join(' ') : block.text))
      .join(' '),
  );

/** A table with headings or tables inside it only lays out the page. */
const holdsData = (table: Element): boolean => elementsIn(table, 'table', 'h1', 'h2', 'h3').length === 0;

/** A cell that spans rows is repeated in each, so that a row can be read alone. */
function rowsOf(table: Element): string[][] {
  const lines = elementsIn(table, 'tr');
  const rows = lines.map((): string[] => []);
  const span = (count: string | undefined): number => Math.min(Number(count) || 1, WIDEST_SPAN);
  for (const [at, line] of lines.entries()) {
    let column = 0;
    for (const cell of elementsIn(line, 'td', 'th')) {
      while (rows[at]?.[column] !== undefined) column++;
      const text = flatText(cell);
      for (const row of rows.slice(at, at + span(cell.attribs.rowspan))) row[column] = text;
      column += span(cell.attribs.colspan);
    }
  }
  return rows;
}
