/** What every format is read into. `page` is a PDF's page or a slide, from 1. */
export type Block = { page?: number } & (
  | { type: 'heading'; level: number; text: string }
  | { type: 'text'; text: string }
  /** The first row is the header. */
  | { type: 'table'; rows: string[][] }
);

export interface Content {
  /** The title that the file states apart from its text. */
  title?: string;
  blocks: Block[];
  pages?: number;
}

/** Why a file is skipped, as whole sentences for its owner. */
export class Unreadable extends Error {}

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

export function decodeText(bytes: Uint8Array): string {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    if (!text.includes('\0')) return text.replace(/\r\n?/g, '\n');
  } catch {}
  throw new Unreadable('It is not UTF-8 text: it may be UTF-16 ("Unicode") or ANSI. Save it as UTF-8.');
}

export const paragraphsOf = (text: string): Block[] =>
  text.split(/\n\s*\n/).map((paragraph) => ({ type: 'text', text: paragraph }));
