import { getDocumentProxy } from 'unpdf';
import { type Content, Unreadable } from './blocks.ts';
import { type PageItem, withActualText } from './pdf-actual-text.ts';
import { layOut } from './pdf-layout.ts';
import { linesOf } from './pdf-lines.ts';
import { withoutRunningLines } from './pdf-running-lines.ts';

export async function readPdf(bytes: Buffer): Promise<Content> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error) => {
    throw error?.name === 'PasswordException'
      ? new Unreadable('It is encrypted. Save a copy without a password.')
      : error;
  });
  try {
    const items: PageItem[][] = [];
    const views: { transform: number[]; height: number }[] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      items.push((await page.getTextContent({ includeMarkedContent: true })).items);
      views.push(page.getViewport({ scale: 1 }));
      page.cleanup();
    }
    const pages = withActualText(items, bytes).map((text, at) => ({
      lines: linesOf(text, views[at]?.transform ?? []),
      height: views[at]?.height ?? 0,
    }));
    const blocks = layOut(withoutRunningLines(pages));
    if (blocks.length === 0) throw new Unreadable('It has no text, so it is probably scanned. Run OCR on it first.');
    return { title: Object((await pdf.getMetadata()).info).Title, blocks, pages: pdf.numPages };
  } finally {
    await pdf.loadingTask.destroy();
  }
}
