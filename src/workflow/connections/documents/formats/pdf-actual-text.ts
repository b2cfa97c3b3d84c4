import { inflateSync } from 'node:zlib';
import type { TextItem } from './pdf-lines.ts';

// In Hindi, Thai and Arabic one glyph often stands for several letters, which a PDF then states as the "actual text"
// of a span. PDF.js reports where each span is but not that text, so it is read from the file here.

export type PageItem = TextItem | { type: string; id?: string | null; tag?: string | null };

const LARGEST_STREAM = 16 * 2 ** 20;
const ACTUAL_TEXT = /\/Span\s*<<\s*\/ActualText\s*(?:<([\da-f\s]*)>|\(((?:\\.|[^\\)])*)\))\s*>>\s*BDC/gis;

const isSpan = (item: PageItem): boolean =>
  'type' in item && item.type === 'beginMarkedContentProps' && item.tag === 'Span' && !item.id;

function* inflatedStreams(file: Buffer): Generator<string> {
  for (let end = 0, at = file.indexOf('stream'); at >= 0; at = file.indexOf('stream', end + 'endstream'.length)) {
    end = file.indexOf('endstream', at);
    if (end < 0) return;
    const start = file.indexOf('\n', at) + 1;
    try {
      yield inflateSync(file.subarray(start, end), { maxOutputLength: LARGEST_STREAM }).toString('latin1');
    } catch {
      // Pictures have other filters.
    }
  }
}

function decode([, hex, literal = '']: RegExpMatchArray): string {
  const unescaped = literal.replace(
    /\\(?:([0-7]{1,3})|(.))/gs,
    (_all, octal, plain) => plain ?? String.fromCharCode(Number.parseInt(octal, 8)),
  );
  const bytes = hex === undefined ? Buffer.from(unescaped, 'latin1') : Buffer.from(hex.replace(/\s/g, ''), 'hex');
  return bytes[0] === 0xfe ? new TextDecoder('utf-16be').decode(bytes) : bytes.toString('latin1');
}

/** The pages' text, with each span as one item. Spans and texts are paired by their order, so only if they are as many. */
export function withActualText(pages: PageItem[][], file: Buffer): TextItem[][] {
  const spans = pages.reduce((sum, items) => sum + items.filter(isSpan).length, 0);
  const texts: string[] = [];
  if (spans > 0)
    for (const stream of inflatedStreams(file))
      for (const found of stream.matchAll(ACTUAL_TEXT)) texts.push(decode(found));
  let next = 0;
  return pages.map((items) => {
    const kept: TextItem[] = [];
    let span: { text: string; glyphs: TextItem[] } | undefined;
    for (const item of items) {
      if ('str' in item) (span?.glyphs ?? kept).push(item);
      else if (isSpan(item) && texts.length === spans) span = { text: texts[next++] ?? '', glyphs: [] };
      else if (span && item.type === 'endMarkedContent') {
        const glyphs = span.glyphs.filter(({ str }) => str.trim());
        const xOf = ({ transform }: TextItem): number => transform[4] ?? 0;
        const [first] = glyphs.toSorted((one, other) => xOf(one) - xOf(other));
        const right = Math.max(...glyphs.map((glyph) => xOf(glyph) + glyph.width));
        if (first) kept.push({ str: span.text, width: right - xOf(first), transform: first.transform });
        span = undefined;
      }
    }
    return kept;
  });
}
