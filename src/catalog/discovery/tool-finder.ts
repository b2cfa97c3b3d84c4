import { toPatchbayError } from '../../base/errors.ts';
import type { OperationContext } from '../../workflow/tools/operation.ts';
import type { PublishedTool } from '../endpoint.ts';
import { ByMeaning } from '../search/by-meaning.ts';
import { type SearchableTool, ToolIndex } from '../search/tool-index.ts';
import { asJson } from './as-json.ts';
import { asDeclaration, asSignatures, typesOf } from './as-signatures.ts';
import type { Discovery } from './entries.ts';

/** Five tools and the words around them come to under 600. */
const TOKENS_PER_TOOL = 108;
/** One or two tools are asked for in order to be called, so they get more. */
const FEWEST_TOKENS = 400;

export interface Found {
  entry: PublishedTool;
  /** For each required id, the name of a tool that gives one. */
  suppliers: Map<string, string>;
}

type Indexed = SearchableTool & { entry: PublishedTool };

/** Answers `search_tools` for one unchanging list of tools. */
export class ToolFinder {
  readonly #tools: Indexed[];
  readonly #index: ToolIndex<Indexed>;
  readonly #byMeaning: ByMeaning<Indexed>;
  readonly #discovery: Discovery;

  constructor(entries: readonly PublishedTool[], discovery: Discovery) {
    this.#tools = entries.map((entry) => ({ ...entry.listing, route: entry.tool.route, entry }));
    this.#index = new ToolIndex(this.#tools);
    this.#byMeaning = new ByMeaning(this.#tools);
    this.#discovery = discovery;
  }

  /** Nothing in the answer tells of a tool that is not `usable`. */
  async answer(query: string, limit: number, usable: (entry: PublishedTool) => boolean, run: OperationContext) {
    const accept = ({ entry }: Indexed): boolean => usable(entry);
    const found = (tool: Indexed): Found => ({ entry: tool.entry, suppliers: this.#index.suppliers(tool, accept) });
    const write = this.#discovery === 'code' ? asSignatures : asJson;
    const name = query.trim().replace(/^tools\./, '');
    const named = this.#tools.find((tool) => tool.name === name && accept(tool));
    // A plain word that happens to be a name, such as "search", is a query too.
    if (named && (limit === 1 || !/^[a-z]+$/.test(name))) return write([found(named)]);
    const typed =
      this.#discovery === 'code' &&
      this.#tools.find((tool) => Object.hasOwn(typesOf(tool.entry), name) && accept(tool));
    if (typed) return asDeclaration(name, typesOf(typed.entry));

    const notes: string[] = [];
    let ranked = this.#index.search(query, Math.max(limit, 20), accept);
    try {
      if (run.embedder && !named)
        ranked = await this.#byMeaning.blend(query, ranked, accept, run.embedder, run.cancellation);
    } catch (error) {
      run.cancellation.throwIfCancelled();
      notes.push(`Searched by words only. ${toPatchbayError(error).message}`);
    }
    const topics = ranked.length > 0 ? undefined : this.#index.topics(accept);
    if (topics) run.note({ insight: { emptySearch: query } });
    if (topics) notes.unshift('Nothing matches. Search for a verb and one of the topics.');
    const answer = write(ranked.slice(0, limit).map(found), Math.max(FEWEST_TOKENS, limit * TOKENS_PER_TOOL));
    if (typeof answer !== 'string')
      return notes.length > 0 ? { ...answer, topics, note: [...notes, answer.note ?? ''].join(' ').trim() } : answer;
    if (topics) notes.push(`Topics: ${topics.join(', ')}`);
    return [answer, ...notes.map((note) => `// ${note}`)].join('\n').trim();
  }
}
