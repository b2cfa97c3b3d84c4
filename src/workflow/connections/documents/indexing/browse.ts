import { PatchbayError } from '../../../../base/errors.ts';
import { suggestName } from '../../../../base/nearest-name.ts';
import type { IndexedFile } from '../../../../store/document-index.ts';
import { HEADING_SEPARATOR, joinPassages, type Passage } from '../reading/passages.ts';
import { comparable } from '../scope.ts';

const LONGEST_PART = 12_000;
const LISTED = 100;
const MOST_NAMED = 30;

export interface Part {
  page?: number;
  heading?: string;
  offset?: number;
}

export interface Listing {
  documents: { path: string; title: string; modified: string }[];
  notice?: string;
}

const named = (names: string[]): string =>
  names.slice(0, MOST_NAMED).join('; ') + (names.length > MOST_NAMED ? `; and ${names.length - MOST_NAMED} more` : '');

/** `files` are those that the caller may see, so that a hidden file and a missing one get the same answer. */
export function findFile(files: IndexedFile[], path: string): IndexedFile {
  const wanted = comparable(path);
  const file = files.find((one) => one.path === path) ?? files.find((one) => comparable(one.path) === wanted);
  if (file?.problem) throw new PatchbayError('failed', `${file.path} cannot be read. ${file.problem}`);
  if (file) return file;
  const sameName = files.find((one) => comparable(one.path).endsWith(`/${wanted}`));
  const remedy = sameName ? `Did you mean "${sameName.path}"?` : 'Give a path from a search or from the list.';
  throw new PatchbayError('not_found', `There is no document "${path}". ${remedy}`);
}

function underHeading(passages: Passage[], heading: string, path: string): Passage[] {
  const bounded = (text: string): string =>
    HEADING_SEPARATOR + text.normalize('NFKC').toLowerCase() + HEADING_SEPARATOR;
  const wanted = bounded(heading.replace(/^#+ /, '').trim());
  const found = passages.filter((passage) => bounded(passage.heading ?? '').includes(wanted));
  if (found.length > 0) return found;
  const headings = headingsOf(passages);
  const remedy =
    headings.length > MOST_NAMED ? suggestName(heading, headings) : `It has: ${named(headings) || 'none'}.`;
  throw new PatchbayError('not_found', `${path} has no heading "${heading}". ${remedy}`.trim());
}

const headingsOf = (passages: Passage[]): string[] => [...new Set(passages.flatMap(({ heading }) => heading ?? []))];

/** A part of a document as text, which ends by saying what follows. */
export function readPart({ path, pages }: IndexedFile, all: Passage[], { page, heading, offset = 0 }: Part): string {
  if (page !== undefined && page > (pages ?? 1)) {
    const has = pages ? `has ${pages} page${pages > 1 ? 's' : ''}` : 'has no pages. Give a heading or an offset';
    throw new PatchbayError('not_found', `${path} ${has}.`);
  }
  const onPage = pages && page ? all.filter((passage) => passage.page === page) : all;
  const passages = heading ? underHeading(onPage, heading, onPage === all ? path : `Page ${page} of ${path}`) : onPage;
  const whole = joinPassages(passages) || '[This page has no text.]';
  if (offset >= whole.length)
    throw new PatchbayError('not_found', `That part has ${whole.length} characters. Give a smaller offset.`);
  let end = offset + LONGEST_PART;
  if (end < whole.length) {
    // No passage is so long that there is no break in the second half.
    end = whole.lastIndexOf('\n\n', end) + 2;
    return `${whole.slice(offset, end)}[${whole.length - end} more characters follow. Read on with offset ${end}.]`;
  }
  const next = all[all.indexOf(passages.at(-1) as Passage) + 1];
  let follows = 'End of the document.';
  if (pages && page && !heading)
    follows =
      page < pages ? `Page ${page} of ${pages}. Page ${page + 1} follows.` : `Page ${page} of ${pages}. ${follows}`;
  else if (next) follows = `Next: heading "${next.heading ?? ''}"${next.page ? `, page ${next.page}` : ''}.`;
  return `${whole.slice(offset)}\n\n[${follows}]`;
}

export function listFiles(files: IndexedFile[], folder: string, offset: number): Listing {
  const sorted = files.toSorted((one, other) => (one.path < other.path ? -1 : 1));
  const documents = sorted.slice(offset, offset + LISTED).map(({ path, title, modified }) => ({
    path,
    title: title ?? '',
    modified: new Date(modified).toISOString().slice(0, 10),
  }));
  const end = offset + documents.length;
  if (end >= files.length) return { documents };
  const depth = comparable(folder).split('/').filter(Boolean).length + 1;
  const paths = sorted.map(({ path }) => path.split('/')).filter(({ length }) => length > depth);
  const folders = [...new Set(paths.map((names) => names.slice(0, depth).join('/')))];
  const narrow = folders.length > 0 ? `, or give a folder: ${named(folders)}` : '';
  return { documents, notice: `${files.length - end} more follow. List on with offset ${end}${narrow}.` };
}
