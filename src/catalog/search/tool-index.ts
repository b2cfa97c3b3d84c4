import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject } from '../../base/plain-object.ts';
import { termsOf } from './terms.ts';
import { TfIdf } from './tf-idf.ts';

const LONGEST_QUERY = 10_000;

export interface SearchableTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: unknown;
}

function argumentText(schema: unknown): string {
  if (!isPlainObject(schema) || !isPlainObject(schema.properties)) return '';
  return Object.entries(schema.properties)
    .map(([name, property]) => `${name} ${(isPlainObject(property) && property.description) || ''}`)
    .join(' ');
}

/** Finds tools by keyword. Whole words and pieces of words are ranked apart, and count equally. */
export class ToolIndex<Tool extends SearchableTool = SearchableTool> {
  readonly #tools: readonly Tool[];
  readonly #words: TfIdf;
  readonly #grams: TfIdf;

  constructor(tools: readonly Tool[]) {
    this.#tools = tools;
    // A name says more than any other word, so it counts twice.
    const terms = tools.map(({ name, title, description }) => termsOf([name, name, title, description].join(' ')));
    // Arguments count as words only: they are long and alike, and their pieces would drown what a tool is for.
    this.#words = new TfIdf(
      terms.map(({ words }, at) => words.concat(termsOf(argumentText(tools[at]?.inputSchema)).words)),
    );
    this.#grams = new TfIdf(terms.map(({ grams }) => grams));
  }

  /** The best matches that `accept` allows, best first. A tool's exact name always finds it. */
  search(query: string, limit: number, accept: (tool: Tool) => boolean = () => true): Tool[] {
    if (query.length > LONGEST_QUERY) {
      throw new PatchbayError('limit_exceeded', `The query is over ${LONGEST_QUERY} characters. Use a few keywords.`);
    }
    const { words, grams } = termsOf(query);
    const byWords = this.#words.score(words);
    const byGrams = this.#grams.score(grams);
    const scoreOf = (at: number): number => (byWords[at] ?? 0) + (byGrams[at] ?? 0);
    const name = query.trim();
    return this.#tools
      .map((tool, at) => ({ tool, score: tool.name === name ? Infinity : scoreOf(at) }))
      .filter(({ tool, score }) => score > 0 && accept(tool))
      .sort((a, b) => b.score - a.score)
      .slice(0, limit)
      .map(({ tool }) => tool);
  }
}
