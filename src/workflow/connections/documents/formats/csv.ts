import Papa from 'papaparse';
import { type Content, Unreadable } from './blocks.ts';

export function readCsv(source: string): Content {
  // Excel's way of naming the separator.
  const [line = '', delimiter] = /^sep=(.)\n/.exec(source) ?? [];
  const { data, errors } = Papa.parse<string[]>(source.slice(line.length), { delimiter, skipEmptyLines: 'greedy' });
  const unclosed = errors.find(({ code }) => code === 'MissingQuotes');
  if (unclosed) throw new Unreadable(`A quotation mark in row ${(unclosed.row ?? 0) + 1} is never closed.`);
  return { blocks: [{ type: 'table', rows: data }] };
}
