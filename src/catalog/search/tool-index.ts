import { PatchbayError } from '../../base/errors.ts';
import { termsOf } from '../../base/text/terms.ts';
import { wordsOf } from '../../base/text/words.ts';
import type { Route } from '../../workflow/tools/operation.ts';
import { argumentText, ME, nounsOf, type Profile, phraseOf, profileOf } from './profile.ts';
import { type Signals, signalsFor, WEIGHTS } from './signals.ts';
import { suppliersOf } from './suppliers.ts';
import { TfIdf } from './tf-idf.ts';
import { onlyReads } from './vocabulary.ts';

const LONGEST_QUERY = 10_000;
/** Up to this many nouns, a query is a command. A longer one is a story, in which shared words say more than its form. */
const NOUNS_IN_A_COMMAND = 4;
/** Pieces of words match something in any large API. Less likeness than this is chance. */
const LEAST_LIKENESS = 0.08;
const MOST_TOPICS = 20;

export interface SearchableTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: unknown;
  annotations?: { readOnlyHint?: boolean };
  route?: Route;
}

export type Profiled<Tool> = { tool: Tool; profile: Profile };
type Accept<Tool> = (tool: Tool) => boolean;

/** Finds tools by what they do and to what, and by the words and pieces of words that they share with a query. */
export class ToolIndex<Tool extends SearchableTool = SearchableTool> {
  readonly #tools: Profiled<Tool>[];
  readonly #words: TfIdf;
  readonly #grams: TfIdf;
  /** How many tools each noun is central to. */
  readonly #uses = new Map<string, number>();
  readonly #writingVerbs: Set<string>;
  /** Where few tools say what they do, as in a list of products, the form of a query says little. */
  readonly #trustInForm: number;

  constructor(tools: readonly Tool[]) {
    this.#tools = tools.map((tool) => ({ tool, profile: profileOf(tool) }));
    for (const { profile } of this.#tools)
      for (const noun of new Set([...profile.name, ...profile.title, ...profile.path]))
        this.#uses.set(noun, (this.#uses.get(noun) ?? 0) + 1);
    const profiles = this.#tools.map(({ profile }) => profile);
    this.#writingVerbs = new Set(profiles.flatMap(({ action, verbs }) => (onlyReads(action) ? [] : [...verbs])));
    const withAction = profiles.filter(({ saysAction }) => saysAction).length / Math.max(1, tools.length);
    this.#trustInForm = Math.min(1, Math.max(0, 3 * withAction - 1));
    // A name says more than any other word, so it counts twice.
    const terms = tools.map(({ name, title, description }) => termsOf([name, name, title, description].join(' ')));
    // Arguments count as words only: they are long and alike, and their pieces would drown what a tool is for.
    this.#words = new TfIdf(terms.map(({ words }, at) => words.concat(termsOf(argumentText(tools[at] as Tool)).words)));
    this.#grams = new TfIdf(terms.map(({ grams }) => grams));
  }

  /** The best matches that `accept` allows, best first. A tool's exact name always finds it. */
  search(query: string, limit: number, accept: Accept<Tool> = () => true): Tool[] {
    const name = query.trim();
    const names = Object.keys(WEIGHTS) as (keyof Signals)[];
    const scored = this.matches(query).map(({ tool, likeness, signals, form }) => {
      const fit = names.reduce((sum, signal) => sum + WEIGHTS[signal] * signals[signal], 0);
      return { tool, score: tool.name === name ? Infinity : likeness + form * fit };
    });
    return scored
      .filter(({ tool }) => accept(tool))
      .sort((a, b) => b.score - a.score)
      .slice(0, limit)
      .map(({ tool }) => tool);
  }

  /** The tools that have anything to do with a query, with the evidence. `form` is how much the signals count. */
  matches(query: string): { tool: Tool; likeness: number; signals: Signals; form: number }[] {
    if (query.length > LONGEST_QUERY) {
      throw new PatchbayError('limit_exceeded', `The query is over ${LONGEST_QUERY} characters. Use a few keywords.`);
    }
    const { words, grams } = termsOf(query);
    const [byWords, byGrams] = [this.#words.score(words), this.#grams.score(grams)];
    const phrase = phraseOf(query);
    const brevity = Math.min(1, NOUNS_IN_A_COMMAND / phrase.nouns.length) ** 2;
    const form = brevity * this.#trustInForm;
    const signalsOf = signalsFor(
      phrase,
      this.#rarity,
      !phrase.action && (phrase.takesObject || this.#writingVerbs.has(phrase.verb ?? '')),
    );
    // A verb alone fits a fifth of any API, so a query that has nouns must match by one of them.
    const byNounGrams =
      phrase.action && phrase.nouns.length > 0
        ? this.#grams.score(termsOf(query.replace(/^\W*\w+/, '')).grams)
        : byGrams;
    return this.#tools.flatMap(({ tool, profile }, at) => {
      const signals = signalsOf(profile);
      const likeness = (byWords[at] ?? 0) + (byGrams[at] ?? 0);
      const related =
        signals.coveredElsewhere > 0 ||
        (byNounGrams[at] ?? 0) > LEAST_LIKENESS * brevity ** 2 ||
        tool.name === query.trim();
      return related ? { tool, likeness, signals, form } : [];
    });
  }

  /** For each id that a tool requires, a tool that gives one. */
  suppliers(tool: Tool, accept: Accept<Tool>): Map<string, string> {
    return suppliersOf(tool, this.#tools, accept);
  }

  /** The nouns that the most tools are named for. */
  topics(accept: Accept<Tool>): string[] {
    const topics = new Map<string, { word: string; tools: number }>();
    for (const { tool, profile } of this.#tools.filter(({ tool }) => accept(tool))) {
      for (const word of new Set(wordsOf(tool.name))) {
        const [noun = ME] = nounsOf([word]);
        if (noun === ME || !profile.name.has(noun) || profile.verbs.has(noun)) continue;
        const topic = topics.get(noun) ?? { word, tools: 0 };
        topics.set(noun, { ...topic, tools: topic.tools + 1 });
      }
    }
    return [...topics.values()]
      .sort((a, b) => b.tools - a.tools)
      .slice(0, MOST_TOPICS)
      .map(({ word }) => word);
  }

  /** From 0 to 1. A noun that no tool has is probably a value, such as a name, and says little. */
  readonly #rarity = (noun: string): number => {
    const uses = this.#uses.get(noun);
    const size = this.#tools.length + 1;
    return uses ? Math.log(1 + size / uses) / Math.log(1 + size) : 0.5;
  };
}
