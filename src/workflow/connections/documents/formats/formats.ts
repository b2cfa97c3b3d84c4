import { extname } from 'node:path';
import { type Content, decodeText, paragraphsOf } from './blocks.ts';

export interface Format {
  /** Its files are text already, and quick to read. */
  isText: boolean;
  read(bytes: Buffer): Promise<Content>;
}

const once = <Module>(load: () => Promise<Module>): (() => Promise<Module>) => {
  let loaded: Promise<Module> | undefined;
  return () => (loaded ??= load());
};

function text(load: () => Promise<(text: string) => Content>): Format {
  const reader = once(load);
  return { isText: true, read: async (bytes) => (await reader())(decodeText(bytes)) };
}

function binary(load: () => Promise<Format['read']>): Format {
  const reader = once(load);
  return { isText: false, read: async (bytes) => (await reader())(bytes) };
}

const plain = text(async () => (source) => ({ blocks: paragraphsOf(source) }));
const markdown = text(async () => (await import('./markdown.ts')).readMarkdown);
const csv = text(async () => (await import('./csv.ts')).readCsv);
const html = text(async () => (await import('./html.ts')).readHtml);
const word = binary(async () => (await import('./word.ts')).readWord);
const slides = binary(async () => (await import('./slides.ts')).readSlides);
const workbook = binary(async () => (await import('./workbook.ts')).readWorkbook);
const pdf = binary(async () => (await import('./pdf.ts')).readPdf);

const BY_EXTENSION: Record<string, Format> = {
  '.md': markdown,
  '.markdown': markdown,
  '.mdx': markdown,
  '.txt': plain,
  '.text': plain,
  '.rst': plain,
  '.adoc': plain,
  '.html': html,
  '.htm': html,
  '.csv': csv,
  '.tsv': csv,
  '.pdf': pdf,
  '.docx': word,
  '.docm': word,
  '.pptx': slides,
  '.pptm': slides,
  '.xlsx': workbook,
  '.xlsm': workbook,
};

export const formatOf = (path: string): Format | undefined => BY_EXTENSION[extname(path).toLowerCase()];
