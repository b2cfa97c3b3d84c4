import { readFileSync, realpathSync } from 'node:fs';
import { parse } from 'node:path';
import { messageOf } from '../../../../base/errors.ts';
import { type Language, languageOf } from '../../../../base/text/languages.ts';
import { type Content, oneLine, Unreadable } from '../formats/blocks.ts';
import { formatOf } from '../formats/formats.ts';
import { indexTerms } from '../ranking/index-terms.ts';
import { type Passage, passagesOf } from './passages.ts';

const MOST_PASSAGES = 50_000;
const LONGEST_TITLE = 200;
const SAMPLED_PASSAGES = 3;
const SAMPLED_CHARACTERS = 250;
/** What programs put in a file's properties when nobody has given a title. */
const NO_TITLE =
  /^(untitled|about:blank|microsoft \w+ - |powerpoint presentation|presentation\d*$)|\.(docx?|pptx?|xlsx?|od[tps]|pdf|html?|md|txt|rtf|dvi|indd)$/i;

export interface ReadDocument {
  title: string;
  language: Language;
  pages: number | null;
  /** With what the index finds them by: the terms of the title and headings, and those of the text. */
  passages: (Passage & { headTerms: string; textTerms: string })[];
}

export type ReadOutcome = { document: ReadDocument; problem?: undefined } | { document?: undefined; problem: string };

function titleOf({ title, blocks }: Content, file: string): string {
  const first = blocks.find((block) => block.type === 'table' || block.text.trim());
  const headings = blocks.filter((block) => block.type === 'heading');
  const opening = first?.type === 'heading' && first.level <= 1 ? first : undefined;
  // Properties are often left over from a template, so a heading that stands above all others counts for more.
  const standsAlone = opening && headings.every((other) => other === opening || other.level > opening.level);
  const stated = typeof title === 'string' && !NO_TITLE.test(title) && title.trim();
  return oneLine((standsAlone && opening.text) || stated || opening?.text || parse(file).name).slice(0, LONGEST_TITLE);
}

function languageIn(passages: Passage[]): Language {
  let sample = '';
  for (let at = 0; at < passages.length; at += Math.ceil(passages.length / SAMPLED_PASSAGES))
    sample += ` ${passages[at]?.text.slice(0, SAMPLED_CHARACTERS)}`;
  return languageOf(sample.toLowerCase().split(/\s+/));
}

async function read(file: string): Promise<ReadDocument> {
  // The file may have become a link since the folder was looked through.
  if (realpathSync.native(file) !== file) throw new Unreadable('It is a link.');
  const bytes = readFileSync(file);
  const content = bytes.length > 0 ? await formatOf(file)?.read(bytes) : undefined;
  const title = content ? titleOf(content, file) : '';
  const passages = passagesOf(content?.blocks ?? [], title);
  if (passages.length === 0) throw new Unreadable('It has no text.');
  if (passages.length > MOST_PASSAGES) throw new Unreadable(`It has more than ${MOST_PASSAGES} passages. Split it.`);
  const language = languageIn(passages);
  const { name } = parse(file);
  const names = name.toLowerCase() === title.toLowerCase() ? title : `${title} ${name}`;
  return {
    title,
    language,
    pages: content?.pages ?? null,
    passages: passages.map(({ heading, page, text }) => ({
      heading,
      page,
      text,
      headTerms: indexTerms(heading && heading !== title ? `${names} ${heading}` : names, language),
      textTerms: indexTerms(text, language),
    })),
  };
}

/** `file` is a real path, with no link in it. */
export async function readFile(file: string): Promise<ReadOutcome> {
  try {
    return { document: await read(file) };
  } catch (error) {
    if (error instanceof Unreadable) return { problem: error.message };
    const { syscall, code } = Object(error);
    if (syscall) return { problem: `It cannot be opened (${code}). Check its permissions.` };
    return {
      problem: `It is damaged, or not what its name says (${oneLine(messageOf(error)).slice(0, 100).replace(/\.$/, '')}).`,
    };
  }
}
