import { getHeapStatistics } from 'node:v8';
import { type Document, isAlias, isCollection, isNode, isPair, isScalar, Lexer, type Node } from 'yaml';
import { formatBytes } from '../../base/quantities.ts';
import type { Trap } from './yaml-traps.ts';

export const LARGEST_FILE = 32 * 2 ** 20;
/** Parsing takes about 250 bytes for each token, and must leave most of the heap to the other files. */
const MOST_TOKENS = Math.min(3_000_000, getHeapStatistics().heap_size_limit / 600);
const MOST_VALUES = 1_000_000;
/** The parser looks each alias up among all the others. */
const MOST_ALIASES = 10_000;
const DEEPEST = 200;

export const TOO_DEEP = { message: `This nests more than ${DEEPEST} levels deep.`, remedy: 'Flatten it.' };

/** Asked before parsing, which could otherwise use up the process's memory. */
export function tooLargeToParse(text: string): Trap | undefined {
  const remedy = 'Split it into several files.';
  if (text.length > LARGEST_FILE)
    return { offset: 0, message: `The file is larger than ${formatBytes(LARGEST_FILE)}.`, remedy };
  if (text.length < MOST_TOKENS / 2) return undefined;
  let count = 0;
  for (const _token of new Lexer().lex(text))
    if (++count > MOST_TOKENS) return { offset: 0, message: 'The file has too many keys and values to load.', remedy };
  return undefined;
}

/** What a node comes to once its aliases are written out. */
interface Extent {
  values: number;
  characters: number;
  depth: number;
}

/** The first place where the data would be endless, too deep or too large for the code that walks it. */
export function outOfBounds(document: Document): Trap | undefined {
  /** An anchor has no extent until its node has ended. */
  const anchors = new Map<string, { extent?: Extent }>();
  const total = { values: 0, characters: 0, aliases: 0 };
  let trap: Trap | undefined;
  const refuse = (node: Node, fault: Omit<Trap, 'offset'>): number => {
    trap ??= { offset: node.range?.[0] ?? 0, ...fault };
    return 0;
  };

  function follow(alias: Node, name: string, level: number): number {
    const anchor = anchors.get(name);
    if (!anchor) {
      const remedy = 'Put the anchor first, or quote a value that starts with "*".';
      return refuse(alias, { message: `No &${name} comes before *${name}.`, remedy });
    }
    if (!anchor.extent)
      return refuse(alias, { message: `*${name} is inside &${name}, so it never ends.`, remedy: 'Remove it.' });
    total.values += anchor.extent.values;
    total.characters += anchor.extent.characters;
    if (++total.aliases > MOST_ALIASES || total.values > MOST_VALUES || total.characters > LARGEST_FILE)
      return refuse(alias, {
        message: 'The aliases up to here repeat too much to load.',
        remedy: 'Use fewer of them.',
      });
    return level + anchor.extent.depth > DEEPEST ? refuse(alias, TOO_DEEP) : anchor.extent.depth;
  }

  /** Gives the node's depth. */
  function measure(node: unknown, level: number): number {
    if (isPair(node)) return Math.max(measure(node.key, level), measure(node.value, level));
    if (trap || !isNode(node)) return 0;
    if (isAlias(node)) return follow(node, node.source, level);
    if (level > DEEPEST) return refuse(node, TOO_DEEP);
    const anchor: { extent?: Extent } = {};
    if (node.anchor) anchors.set(node.anchor, anchor);
    const { values, characters } = total;
    total.values++;
    if (isScalar(node)) total.characters += node.source?.length ?? 0;
    let depth = 0;
    for (const item of isCollection(node) ? node.items : []) depth = Math.max(depth, 1 + measure(item, level + 1));
    anchor.extent = { values: total.values - values, characters: total.characters - characters, depth };
    return depth;
  }

  measure(document.contents, 0);
  return trap;
}
