import type { Block, Content } from './blocks.ts';
import { attribute, childAt, childrenOf, type Element, elementsIn, nameOf } from './markup.ts';
import { OfficeFile, partOfType, partWithId } from './office-file.ts';
import { shownText } from './office-text.ts';

const TITLE = /^(title|ctrTitle)$/;
/** Placeholders that every slide repeats. */
const RUNNING = /^(sldNum|ftr|hdr|dt|sldImg)$/;

const roleOf = (shape: Element): string => attribute(childAt(shape, 'nvSpPr', 'nvPr', 'ph'), 'type') ?? '';
const shapesOf = (slide: Element | undefined): Element[] =>
  elementsIn(slide, 'sp', 'tbl', 'Fallback').filter(
    (shape) => nameOf(shape) !== 'Fallback' && !RUNNING.test(roleOf(shape)),
  );

export async function readSlides(bytes: Buffer): Promise<Content> {
  const file = await OfficeFile.open(bytes);
  const { root, related, title } = await file.main();
  const slides = childrenOf(childAt(root, 'sldIdLst'));
  const blocks: Block[] = [];
  for (const [at, entry] of slides.entries()) {
    const page = at + 1;
    const part = partWithId(related, attribute(entry, 'id')) ?? '';
    const shapes = shapesOf(await file.xml(part));
    const heading = shapes.find((shape) => TITLE.test(roleOf(shape)));
    // Even an empty heading ends that of the slide before.
    blocks.push({ type: 'heading', level: 1, text: shownText(heading), page });
    for (const shape of shapes) {
      if (nameOf(shape) === 'tbl') {
        const rows = childrenOf(shape, 'tr').map((row) => childrenOf(row, 'tc').map((cell) => shownText(cell)));
        blocks.push({ type: 'table', rows, page });
      } else if (shape !== heading) blocks.push({ type: 'text', text: shownText(shape), page });
    }
    const attached = await file.relationships(part);
    for (const diagram of attached.filter(({ type }) => type === 'diagramData'))
      blocks.push({ type: 'text', text: shownText(await file.xml(diagram.part)), page });
    const notes = shapesOf(await file.xml(partOfType(attached, 'notesSlide'))).map((shape) => shownText(shape));
    if (notes.join('').trim()) blocks.push({ type: 'text', text: `Notes: ${notes.join('')}`, page });
  }
  return { title, blocks, pages: slides.length };
}
