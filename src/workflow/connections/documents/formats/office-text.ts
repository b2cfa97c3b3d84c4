import { attribute, childAt, childrenOf, type Element, nameOf, textContent } from './markup.ts';

/** Properties, deleted text, phonetic guides, and the second copy of a drawing that is kept for old programs. */
const UNREAD = new Set(['pPr', 'rPr', 'del', 'moveFrom', 'rt', 'rPh', 'Fallback']);
const CHARACTERS: Record<string, string> = { tab: ' ', br: '\n', cr: '\n', noBreakHyphen: '-' };

/** The text of a paragraph, a cell or a shape, as its program shows it. `notes` are Word's footnotes, by kind and id. */
export function shownText(element: Element | undefined, notes?: Map<string, string>): string {
  let text = '';
  for (const child of childrenOf(element)) {
    const name = nameOf(child);
    const hidden = name === 'r' && childAt(child, 'rPr', 'vanish');
    if (UNREAD.has(name) || (hidden && !/^(0|false)$/.test(attribute(hidden, 'val') ?? ''))) continue;
    const note = name.endsWith('noteReference') && notes?.get(`${name} ${attribute(child, 'id')}`);
    if (note) text += ` [${note}]`;
    else if (name === 't') text += textContent(child);
    else text += CHARACTERS[name] ?? shownText(child, notes) + (name === 'p' ? '\n' : '');
  }
  return text;
}
