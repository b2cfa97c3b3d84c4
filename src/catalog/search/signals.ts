import { type Phrase, type Profile, pairsOf } from './profile.ts';
import { AGREEMENT, onlyReads, RELATED } from './vocabulary.ts';

/** What each sign of a match is worth. They were fitted to the tuning queries of `bench/checks/tool-search.mjs`. */
export const WEIGHTS = {
  covered: 0.6,
  coveredElsewhere: 1.25,
  nameAsked: 0.05,
  titleAsked: 0.5,
  pathAsked: 0.5,
  unasked: -0.2,
  targetAsked: 0.25,
  sameObject: 0.1,
  pairs: 0.7,
  action: 1.35,
  sameVerb: 0.45,
  number: 0.5,
  readByDefault: 0.1,
  writeByVerb: 0.9,
  depth: -0.45,
  deprecated: -0.3,
};

export type Signals = Record<keyof typeof WEIGHTS, number>;

const SYNONYM = 0.7;

/**
 * Gives the function that tells how one tool answers this query. `rarity` is how much a noun says among these tools.
 * With `commands`, its first word is a verb that is not one of the common ones, such as "merge".
 */
export function signalsFor(
  query: Phrase,
  rarity: (noun: string) => number,
  commands: boolean,
): (tool: Profile) => Signals {
  const asked = new Map<string, number>();
  for (const noun of query.nouns) for (const other of RELATED.get(noun) ?? []) asked.set(other, SYNONYM);
  for (const noun of [...query.nouns, query.verb ?? '']) asked.set(noun, 1);
  const within = (noun: string, ...places: ReadonlySet<string>[]): number => {
    const has = (one: string): boolean => places.some((place) => place.has(one));
    return has(noun) ? 1 : RELATED.get(noun)?.some(has) ? SYNONYM : 0;
  };
  const share = (nouns: Iterable<string>, matched: (noun: string) => number): number => {
    let [found, all] = [0, 0];
    for (const noun of nouns) {
      found += rarity(noun) * matched(noun);
      all += rarity(noun);
    }
    return all && found / all;
  };
  const isAsked = (noun: string): number => asked.get(noun) ?? 0;
  const pairs = pairsOf(query.nouns);
  const main = query.object.at(-1);

  return (tool) => {
    const inCore = (noun: string): number => within(noun, tool.name, tool.title, tool.path, tool.verbs);
    const reads = onlyReads(tool.action);
    const wantsRead = (!query.action && !commands) || query.action === 'read';
    const verb = query.verb ?? '';
    let unasked = 0;
    for (const noun of new Set([...tool.name, ...tool.path])) unasked += rarity(noun) * (1 - isAsked(noun));
    return {
      covered: share(query.nouns, inCore),
      coveredElsewhere: share(query.nouns, (noun) =>
        Math.max(inCore(noun), within(noun, tool.description), 0.7 * within(noun, tool.arguments)),
      ),
      nameAsked: share(tool.name, isAsked),
      titleAsked: share(tool.title, isAsked),
      pathAsked: share(tool.path.size > 0 ? tool.path : tool.name, isAsked),
      unasked: Math.log1p(unasked),
      targetAsked: share(tool.target, isAsked),
      sameObject: main ? within(main, tool.target, new Set(tool.object.slice(-1))) : 0,
      pairs: pairs.length && pairs.filter((pair) => tool.pairs.has(pair)).length / pairs.length,
      action: query.action ? (tool.action ? (AGREEMENT[query.action][tool.action] ?? 0) : 0.3) : 0,
      sameVerb: Math.max(within(verb, tool.verbs), query.action ? within(verb, tool.name) : 0),
      number: wantsRead && reads ? (query.plural === (tool.action !== 'read') ? 0.5 : -0.5) : 0,
      readByDefault: Number(!query.action && !commands && reads),
      writeByVerb: Number(commands && !reads),
      depth: Math.log1p(tool.depth),
      deprecated: Number(tool.deprecated),
    };
  };
}
